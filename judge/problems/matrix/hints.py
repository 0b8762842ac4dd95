"""Hints for `keys` and `ornaments`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Callable

from judge.core.problem import Exchange
from judge.problems.evidence import Attempt, Explained, quote_query, repetition
from judge.problems.matrix.ideas import wrong_ideas
from judge.problems.matrix.optimality import improve, inverse, product
from judge.problems.matrix.rules import Bounds, Matrix, MatrixProblem

# Weights in per cent. On each matrix, the best assignment and those of all wrong ideas differ from each other.
_PROBES = (
    [[92, 80, 52, 89, 85], [20, 48, 5, 67, 46], [21, 27, 96, 22, 72], [87, 10, 25, 31, 29], [55, 38, 66, 37, 49]],
    [[79, 80, 14, 73, 94], [98, 88, 87, 77, 32], [74, 75, 3, 34, 84], [37, 66, 46, 2, 16], [67, 33, 58, 24, 39]],
)
_SINGLE_STEPS_OF_A_SCAN = 5


class ExplainedMatrixProblem(MatrixProblem, Explained[Matrix]):
    certain: int | None = None  # the weight of probability 1, where cells are risks

    def wrong_answer_evidence(self, hidden: Matrix, exchanges: list[Exchange], answer: list[int]) -> str | None:
        given = self.columns(answer)
        better = improve(hidden, given)
        assert better
        if not exchanges:
            return "It answered without any query."
        if beyond := self._out_of_range(len(hidden), [query for query, _ in exchanges]):
            return beyond
        bounds = self.bounds(len(hidden), exchanges)
        rows = [i for i in range(len(hidden)) if given[i] != better[i]]
        given_at_most = product([bounds.high[i] for i in rows], [given[i] for i in rows])
        better_at_least = product([bounds.low[i] for i in rows], [better[i] for i in rows])
        if given_at_most < better_at_least:
            return "The replies that it received already prove that another answer is better."
        return self._widest_gap(bounds, [(i, j) for i in rows for j in (given[i], better[i])])

    def waste_evidence(self, hidden: Matrix, queries: list[list[str]]) -> str | None:
        parsed = [self.parse_query(query, len(hidden)) for query in queries]
        [((row, column), count)] = Counter((i, j) for i, j, _ in parsed).most_common(1)
        asked = [(query[2], pivot) for query, (i, j, pivot) in zip(queries, parsed) if (i, j) == (row, column)]
        findings = [
            repetition(queries, [(i, j, float(query[2])) for query, (i, j, _) in zip(queries, parsed)]),
            self._out_of_range(len(hidden), queries),
            self._near_miss(hidden[row][column], asked),
        ]
        if any(findings):
            return "\n".join(filter(None, findings))
        needed = self.top.bit_length()
        if count <= needed:
            return None
        fact = f"It spends {count:,} queries on cell ({row + 1},{column + 1}), where a binary search needs {needed}."
        steps = Counter(later - earlier for (_, earlier), (_, later) in zip(asked, asked[1:]))
        if any(step and times >= _SINGLE_STEPS_OF_A_SCAN and abs(step) > 1 for step, times in steps.items()):
            return f"{fact} It tries the values one by one: halve the range with each query instead."
        if any(pivot % 2 for _, pivot in asked):
            return f"{fact} A cell is {self.cell_range}, so search among those values alone."
        return fact

    def probes(self) -> Sequence[Matrix]:
        scale = (self.certain or self.top) // 100
        return [[[weight * scale for weight in row] for row in probe] for probe in _PROBES]

    def wrong_idea(self, attempt: Callable[[Matrix], Attempt]) -> str | None:
        answers = [attempt(probe).answer for probe in self.probes()]
        ideas = [wrong_ideas(probe, self.inverse_hint, self.certain) for probe in self.probes()]
        for hint in ideas[0]:
            expected = [self.columns(on_probe[hint]) for on_probe in ideas]
            if answers == expected:
                return hint
            if answers == list(map(inverse, expected)) and hint != self.inverse_hint:
                return f"{hint} It also prints the inverse permutation of its choice."
        return None

    def _widest_gap(self, bounds: Bounds, cells: list[tuple[int, int]]) -> str:
        i, j = max(cells, key=lambda cell: bounds.high[cell[0]][cell[1]] / bounds.low[cell[0]][cell[1]])
        low, high = sorted([self.cell(bounds.low[i][j]), self.cell(bounds.high[i][j])], key=float)
        gap = f"cell ({i + 1},{j + 1}) could be anything from {low} to {high}"
        return f"It answered before the replies had settled the matter: {gap}."

    def _out_of_range(self, n: int, queries: list[list[str]]) -> str | None:
        """A search may touch the ends of the range, so only nearly all queries are evidence."""
        beyond = [query for query in queries if not 2 <= self.parse_query(query, n)[2] <= 2 * self.top]
        if len(beyond) < max(3, 0.9 * len(queries)):
            return None
        share = f"In {len(beyond):,} of {len(queries):,} queries, such as {quote_query(beyond[0])}"
        return f"{share}, v is outside the range of the cells. A cell is {self.cell_range}."

    def _near_miss(self, weight: int, asked: list[tuple[str, int]]) -> str | None:
        """A pivot that only a rounding error keeps from equalling the cell."""
        if any(pivot == 2 * weight for _, pivot in asked):
            return None
        cell = self.cell(weight)
        for word, _ in asked:
            if math.isclose(float(word), float(cell), rel_tol=1e-7):
                return (
                    f"{word} never equals a cell: this one is exactly {cell}. Floating point is not exact, "
                    f"so round v to {self.places} decimals when you print it."
                )
        return None
