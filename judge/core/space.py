"""Which cases a problem can generate."""

from __future__ import annotations

import sys
from dataclasses import dataclass

from judge.core.cases import Generated
from judge.core.errors import UsageError
from judge.core.problem import ADVERSARY, AnyProblem

MAX_BATCH_N = 100  # The batch form hands over the whole instance, so its suite stops here.


@dataclass(frozen=True)
class CaseSpace:
    problem: str  # its name
    sizes: tuple[int, ...]  # of the default suite
    min_n: int
    max_n: int
    families: tuple[str, ...] = ("random",)
    optional_families: tuple[str, ...] = ()
    has_adversary: bool = False

    @classmethod
    def of(cls, problem: AnyProblem) -> CaseSpace:
        min_n = max(1, problem.min_n)
        sizes = [n for n in problem.sizes if n >= min_n or min_n == 1]  # A default suite may ask for N = 0.
        return cls(
            problem.name,
            tuple(sizes) or (min_n,),
            min_n,
            int(min(problem.max_n, sys.maxsize)),
            tuple(problem.families()),
            tuple(problem.optional_families),
            problem.provides("adversary"),
        )

    def all_families(self, batch: bool = False) -> list[str]:
        return [*self.families, ADVERSARY] if self.has_adversary and not batch else list(self.families)

    def usual_families(self, batch: bool) -> list[str]:
        return [name for name in self.all_families(batch) if name not in self.optional_families]

    def suite_sizes(self, batch: bool) -> list[int]:
        return [n for n in self.sizes if not batch or n <= MAX_BATCH_N] or [min(self.sizes)]

    def default_suite(self, batch: bool, seed: int) -> list[Generated]:
        """Every usual family at every size, smallest first, so that the first failure is easy to read."""
        families, suite = self.usual_families(batch), []
        for n in self.suite_sizes(batch):
            if n == 1:
                suite.append(Generated(families[0], n, 0, seed))
            else:
                suite += [Generated(family, n, 0, seed) for family in families]
                suite.append(Generated("random", n, 1, seed))
        return suite

    def require(self, family: str, n: int, batch: bool) -> None:
        if family == ADVERSARY and batch and self.has_adversary:
            raise UsageError("the adversary decides its instance while it answers queries, so it has no batch form")
        if family not in self.all_families(batch):
            known = ", ".join(self.all_families(batch))
            raise UsageError(f"{self.problem} has no family '{family}'; it has {known}")
        if not self.min_n <= n <= self.max_n:
            raise UsageError(f"N must be from {self.min_n:,} to {self.max_n:,} for {self.problem}, not {n:,}")
