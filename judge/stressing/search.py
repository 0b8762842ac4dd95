"""The cases that stress tries: small ones first, because a small failure needs no shrinking."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from random import Random

from judge.core.cases import Generated, Given, suite_sizes, usual_families
from judge.core.problem import AnyProblem

SMALLEST, DRAWN = "smallest", "drawn"
MAX_DRAWN = 200
ROUND = 750  # cases in one climb from small N to the largest
_QUERIES_IN_A_START = 300  # Starting a program costs about as much as this many queries.


class CaseSource:
    def __init__(self, problem: AnyProblem, batch: bool, seed: int) -> None:
        self.problem = problem
        self._seed = seed
        self._random = Random(seed)
        self._families = usual_families(problem, batch)
        self._largest = max(suite_sizes(problem, batch))
        self._issued: Counter[tuple[str, int]] = Counter()

    def stages(self, count: int, draw: Callable[[int], list[Given]]) -> Iterator[Iterable[Generated | Given]]:
        """`count` cases in all. A stage is made only when the one before has passed."""
        smallest = [Given.of(self.problem, "", [hidden]) for hidden in islice(self.problem.smallest(), count)]
        yield self._named(SMALLEST, smallest)
        count -= len(smallest)
        if count >= 4 and self.problem.provides("strategy"):
            drawn = draw(min(MAX_DRAWN, count // 4))
            yield self._named(DRAWN, drawn)
            count -= len(drawn)
        first_n = min(self._largest, max((case.n + 1 for case in smallest), default=1))
        yield (case for done in range(0, count, ROUND) for case in self._climb(min(ROUND, count - done), first_n))

    def below(self, n: int, count: int, favourite: str) -> list[Generated]:
        """New cases smaller than `n`, least first. Most are just below it, where a failure is likeliest."""
        sizes = [self._log_uniform(1, n - 1) for _ in range(count // 4)]
        sizes += [max(1, n - 1 - int(self._random.expovariate(8 / n))) for _ in range(count - len(sizes))]
        favoured = [favourite if favourite in self._families else "random", "random"]
        families = [name for other in self._families for name in (other, *favoured)]
        return [self.new(self._random.choice(families), size) for size in sorted(sizes)]

    def new(self, family: str, n: int) -> Generated:
        self._issued[family, n] += 1
        return Generated(family, n, self._issued[family, n] - 1, self._seed)

    def _climb(self, count: int, first_n: int) -> Iterator[Generated]:
        """Ever larger cases, ending with each family at the largest size."""
        last = self._families[: (count + 1) // 2]
        sizes = sorted(islice(self._sizes(first_n), count - len(last)))
        yield from map(self.new, cycle([*self._families, "random"]), sizes)
        yield from (self.new(family, self._largest) for family in last)

    def _sizes(self, first_n: int) -> Iterator[int]:
        """A size is as much rarer as it is slower, so that each order of magnitude gets about the same time."""
        cheapest = self._cost(first_n)
        while True:
            n = self._log_uniform(max(first_n, min(2, self._largest)), self._largest)
            if self._random.random() * self._cost(n) < max(cheapest, self._cost(n) / 1000):
                yield n

    def _cost(self, n: int) -> int:
        bound = self.problem.lower_bound(n)
        return _QUERIES_IN_A_START + (self.problem.budget(n) // 2 if bound is None else bound)

    def _log_uniform(self, low: int, high: int) -> int:
        return max(low, min(high, int(math.exp(self._random.uniform(math.log(low), math.log(high + 1))))))

    def _named(self, source: str, cases: list[Given]) -> list[Given]:
        return [replace(case, name=self.new(source, case.n).name) for case in cases]


def source_of(case_name: str) -> str:
    return case_name.rsplit("-", 2)[0]
