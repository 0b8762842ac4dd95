"""Makes a failure smaller while it keeps its verdict.

Two moves take turns. The problem's `simpler` instances are tried greedily. When none fails, new instances of a
smaller N are tried, because removing one element changes every later query of a program such as a sort.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import TypeVar

from judge.core.cases import Generated, Given
from judge.core.verdicts import Verdict
from judge.running.case import Failure, Outcome
from judge.stressing.search import SMALLEST, CaseSource, source_of

SECONDS = 30.0
_NEW_CASES_AT_ONCE = 48
_MAX_NEW_CASES = 1500
_LIMITS = (Verdict.TLE, Verdict.MLE, Verdict.IDLE)

Item = TypeVar("Item")
Judge = Callable[[Iterable[Generated | Given]], Iterator[Outcome]]


class Shrinker:
    def __init__(self, first: Failure, source: CaseSource, judge: Judge, tell: Callable[[str], None]) -> None:
        self.first = first
        self.flaky = False
        self.cut_short = True
        self._steps = [first]
        self._source, self._problem = source, source.problem
        self._judge, self._tell = judge, tell
        self._tried = {first.instance.packed}
        self._deadline = time.monotonic() + SECONDS

    @property
    def best(self) -> Failure:
        """Good to read at any moment, so that an interruption loses nothing."""
        return self.first if self.flaky else self._steps[-1]

    def run(self) -> None:
        self.flaky = not self._repeats(self.first)
        if self.flaky:
            return
        self._simplify()
        while source_of(self.first.result.name) != SMALLEST and self._start_afresh():
            self._simplify()
        finished = time.monotonic() < self._deadline
        while len(self._steps) > 1 and not self._repeats(self.best):
            # Shrinking ends at the very edge of a limit, where noise decides. Any other change of mind is flakiness.
            self.flaky = self.first.result.verdict not in _LIMITS
            del self._steps[1 if self.flaky else max(1, len(self._steps) * 2 // 3) :]
        self.cut_short = not finished

    def _simplify(self) -> None:
        place = 0  # Candidates before the one that last worked rarely work now, so they wait until the end.
        while True:
            candidates = chain(islice(self._simpler(), place, None), islice(self._simpler(), place))
            places: dict[tuple[str, ...], int] = {}
            if not self._adopt_first_failure(self._untried(candidates, places)):
                return
            place = places.get(self.best.instance.packed, 0)

    def _simpler(self) -> Iterator[tuple[int, list[object]]]:
        instances = self.best.instance.instances(self._problem)
        around = [(instances[:k], hidden, instances[k + 1 :]) for k, hidden in enumerate(instances)]
        fewer = (before + after for before, _, after in around if before or after)
        plainer = ([*before, x, *after] for before, hidden, after in around for x in self._problem.simpler(hidden))
        return enumerate(chain(fewer, plainer))

    def _untried(
        self, candidates: Iterable[tuple[int, list[object]]], places: dict[tuple[str, ...], int]
    ) -> Iterator[Given]:
        for place, instances in candidates:
            case = Given.of(self._problem, "shrunk", instances)
            if case.packed not in self._tried and case.packed not in places:
                places[case.packed] = place
                yield case

    def _start_afresh(self) -> bool:
        n, family = self.best.instance.n, source_of(self.first.result.name)
        if n == 1:
            return False
        # Where every instance of this size fails, the size is the cause, and a few smaller ones settle it.
        alike = self._judge(until(self._deadline, [self._source.new("random", n) for _ in range(6)]))
        patience = 1 if all(map(self._is_same, alike)) else min(_MAX_NEW_CASES, 4 * (n - 1) ** 2)
        batches = (self._source.below(n, _NEW_CASES_AT_ONCE, family) for _ in range(0, patience, _NEW_CASES_AT_ONCE))
        return self._adopt_first_failure(until(time.monotonic() + SECONDS / 3, chain.from_iterable(batches)))

    def _adopt_first_failure(self, cases: Iterable[Generated | Given]) -> bool:
        sent: list[Generated | Given] = []

        def noted() -> Iterator[Generated | Given]:
            for case in until(self._deadline, cases):
                sent.append(case)
                yield case

        for outcome in self._judge(noted()):
            self._tell(f"{self.first.result.verdict} found; shrinking, now N = {self.best.instance.n:,}")
            if isinstance(case := sent.pop(0), Given):
                self._tried.add(case.packed)
            if outcome.failure and self._is_same(outcome):
                self._steps.append(outcome.failure)
                return True
        return False

    def _repeats(self, failure: Failure) -> bool:
        runs = 8 if (failure.result.wall_seconds or 0) < 0.15 else 2
        return all(map(self._is_same, self._judge([failure.instance] * runs)))

    def _is_same(self, outcome: Outcome) -> bool:
        return outcome.result.verdict is self.first.result.verdict


def until(deadline: float, items: Iterable[Item]) -> Iterator[Item]:
    return takewhile(lambda _: time.monotonic() < deadline, items)
