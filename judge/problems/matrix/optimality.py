"""Decides exactly whether an assignment maximises a product, by looking for an improving cycle.

Row i may take the column of row j, row j that of row k, and so on around a cycle. The assignment is optimal
if and only if no such cycle raises the product.

The Bellman-Ford algorithm, on float logarithms, finds any clear gain. If there is none, its labels (the best gain
of a path to each column) show which few moves could still be in a cycle with a tiny gain. Those are searched again
with fractions. Floats rule out only what is far from a tie, so the result is exact.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Callable

Weights = Sequence[Sequence[int]]
Scores = Sequence[Sequence[float]]

CLEAR_GAIN = 1e-9  # rounding errors stay below 1e-11 for N up to 1,000


def product(weights: Weights, columns: Sequence[int]) -> int:
    return math.prod(row[column] for row, column in zip(weights, columns))


def logarithms(weights: Weights) -> list[list[float]]:
    table = {weight: math.log(weight) for weight in set().union(*weights)}
    return [[table[weight] for weight in row] for row in weights]


def improve(weights: Weights, columns: list[int]) -> list[int] | None:
    """An assignment with a strictly greater product, or None if there is none."""
    search = FloatSearch(logarithms(weights), columns)
    cycle = search.cycle or _exact_cycle(weights, columns, search)
    if not cycle:
        return None
    better = columns.copy()
    for row, giver in zip(cycle, cycle[1:] + cycle[:1]):
        better[row] = columns[giver]
    return better


class FloatSearch:
    """Looks for a cycle that clearly raises the sum of `scores`."""

    def __init__(self, scores: Scores, columns: list[int], prices: Sequence[float] = ()) -> None:
        self._scores = scores
        self._columns = columns
        self._owner = inverse(columns)
        # By column: the greatest gain of a path that ends by taking it. Any start will do, and good prices save sweeps.
        self._label = list(prices) or [0.0] * len(columns)
        # In structured matrices the long paths follow the rows' totals, so this order needs few sweeps.
        self.order = sorted(range(len(columns)), key=lambda row: sum(scores[row]))
        self.cycle = _bellman_ford(self.order, self._relax)

    def near_ties(self, row: int, within: float) -> list[tuple[int, float]]:
        """The rows whose column `row` can take at a loss below `within`, each with that loss.

        With no cycle found, no loss is below -CLEAR_GAIN, and a cycle loses the sum of its moves' losses.
        """
        start, own = self._start(row), self._columns[row]
        return [
            (self._owner[column], loss)
            for column, (score, label) in enumerate(zip(self._scores[row], self._label))
            if (loss := label - start - score) < within and column != own
        ]

    def _start(self, row: int) -> float:
        own = self._columns[row]
        return self._label[own] - self._scores[row][own]

    def _relax(self, row: int) -> list[int]:
        raised = self.near_ties(row, -CLEAR_GAIN)
        for other, loss in raised:
            self._label[self._columns[other]] -= loss
        return [other for other, _ in raised]


def inverse(permutation: Sequence[int]) -> list[int]:
    return sorted(range(len(permutation)), key=permutation.__getitem__)


def _exact_cycle(weights: Weights, columns: list[int], search: FloatSearch) -> list[int] | None:
    n = len(columns)
    numerator, denominator = [1] * n, [1] * n

    def relax(row: int) -> list[int]:
        cells, raised = weights[row], []
        top, bottom = numerator[row], denominator[row] * cells[columns[row]]
        for other, _ in search.near_ties(row, 2 * n * CLEAR_GAIN):
            if top * cells[columns[other]] * denominator[other] > numerator[other] * bottom:
                gain = Fraction(top * cells[columns[other]], bottom)
                numerator[other], denominator[other] = gain.numerator, gain.denominator
                raised.append(other)
        return raised

    return _bellman_ford(search.order, relax)


def _bellman_ford(order: list[int], relax: Callable[[int], Iterable[int]]) -> list[int] | None:
    """Sweep forwards and backwards until no label rises.

    Each row points to the row that last raised its label. A cycle of those pointers is a cycle that gains.
    """
    raised_by: dict[int, int] = {}
    waiting = set(order)
    while waiting:
        for row in order:
            if row in waiting:
                waiting.remove(row)
                for other in relax(row):
                    raised_by[other] = row
                    waiting.add(other)
        cycle = _find_cycle(raised_by)
        if cycle:
            return cycle
        order = order[::-1]
    return None


def _find_cycle(parent: dict[int, int]) -> list[int] | None:
    visited_from: dict[int, int] = {}
    for start in parent:
        node, walk = start, []
        while node in parent and node not in visited_from:
            visited_from[node] = start
            walk.append(node)
            node = parent[node]
        if visited_from.get(node) == start:
            return walk[walk.index(node) :][::-1]
    return None
