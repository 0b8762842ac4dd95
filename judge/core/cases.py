"""Cases as plain data, and how each becomes a game."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import Any

from judge.core.dialogue import Batch, Dialogue, Game
from judge.core.errors import UsageError
from judge.core.problem import ADVERSARY, AnyProblem


@dataclass(frozen=True)
class Generated:
    """A case that a seed determines."""

    family: str
    n: int
    index: int = 0
    seed: int = 0

    @property
    def name(self) -> str:
        return f"{self.family}-{self.n}-{self.index}"

    def random(self) -> Random:
        return Random(f"{self.seed}/{self.name}")  # Seeding by text is the same on every machine.

    def instances(self, problem: AnyProblem, batch: bool = False) -> list[Any]:
        random, generate = self.random(), problem.families()[self.family]
        sizes = [self.n]
        if batch and problem.several_per_file and self.index % 2:
            sizes += [random.randint(1, self.n), self.n]  # catches state left over from the last instance
        return [generate(n, random) for n in sizes]


@dataclass(frozen=True)
class Given:
    """A case whose instances are spelt out, as `Problem.pack` writes them."""

    name: str
    n: int
    packed: tuple[str, ...]

    @classmethod
    def of(cls, problem: AnyProblem, name: str, instances: list[Any]) -> Given:
        return cls(name, max(map(problem.size, instances)), tuple(map(problem.pack, instances)))

    def instances(self, problem: AnyProblem, batch: bool = False) -> list[Any]:
        return [problem.unpack(text) for text in self.packed]


def start_game(problem: AnyProblem, case: Generated | Given, batch: bool, budget: int | None) -> Game:
    if batch:
        return Batch(problem, case.instances(problem, batch))
    return start_dialogue(problem, case, budget)


def start_dialogue(problem: AnyProblem, case: Generated | Given, budget: int | None) -> Dialogue:
    if isinstance(case, Generated) and case.family == ADVERSARY:
        hidden, n = problem.adversary(case.n, case.random()), case.n
    else:
        hidden = case.instances(problem)[0]
        n = problem.size(hidden)
    return Dialogue(problem, hidden, n, problem.budget(n) if budget is None else budget)


def family_names(problem: AnyProblem, batch: bool = False) -> list[str]:
    adaptive = problem.provides("adversary") and not batch
    return [*problem.families(), *([ADVERSARY] if adaptive else [])]


def usual_families(problem: AnyProblem, batch: bool) -> list[str]:
    return [name for name in family_names(problem, batch) if name not in problem.optional_families]


def suite_sizes(problem: AnyProblem, batch: bool) -> list[int]:
    """The batch form hands over the whole instance, so its suite stops at N = 100."""
    return [n for n in problem.sizes if not batch or n <= 100] or [min(problem.sizes)]


def default_suite(problem: AnyProblem, batch: bool, seed: int) -> list[Generated]:
    """Every usual family at every size, smallest first, so that the first failure is easy to read."""
    suite = []
    for n in suite_sizes(problem, batch):
        suite += [Generated(family, n, 0, seed) for family in usual_families(problem, batch)[: None if n > 1 else 1]]
        suite += [Generated("random", n, 1, seed)] if n > 1 else []
    return suite


def require_generated(problem: AnyProblem, family: str, n: int, batch: bool) -> None:
    if family == ADVERSARY and batch and problem.provides("adversary"):
        raise UsageError("the adversary decides its instance while it answers queries, so it has no batch form")
    if family not in family_names(problem, batch):
        known = ", ".join(family_names(problem, batch))
        raise UsageError(f"{problem.name} has no family '{family}'; it has {known}")
    if not 1 <= n <= problem.max_n:
        raise UsageError(f"N must be from 1 to {problem.max_n:,} for {problem.name}, not {n:,}")
