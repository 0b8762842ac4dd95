"""The promise of `keys`: the best product is more than 1.00001 times any other.

This module makes and validates instances. `optimality` checks answers, and does not depend on it.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from fractions import Fraction
from functools import cache
from operator import itemgetter

from judge.problems.matrix.auction import auction
from judge.problems.matrix.optimality import CLEAR_GAIN, FloatSearch, Weights, logarithms

_LEAD_FACTOR = Fraction("1.00001")
LEAD = math.log(_LEAD_FACTOR)


def best_assignment(weights: Weights) -> list[int]:
    """A column for each row, optimal up to rounding, by shortest augmenting paths. Seeds depend on its ties."""
    n = len(weights)
    # With integer costs, ties break the same way on every machine, even if `log` differs in its last bit.
    units = {weight: -round(math.log(weight) * 2**34) for weight in set().union(*weights)}
    costs = [[units[weight] for weight in row] for row in weights]
    price, owner, columns = [0] * n, [-1] * n, [-1] * n
    for row in range(n):
        distance: list[float] = [math.inf] * n
        source, reached, start = [row] * n, [], 0.0
        unreached = sorted(range(n), key=lambda column: owner[column] >= 0)
        while row >= 0:
            cells = costs[row]
            for column in unreached:
                through = start + cells[column] + price[column]
                if through < distance[column]:
                    distance[column], source[column] = through, row
            nearest = min(unreached, key=distance.__getitem__)
            unreached.remove(nearest)
            reached.append(nearest)
            row = owner[nearest]
            start = distance[nearest] - costs[row][nearest] - price[nearest]
        for column in reached:
            price[column] += int(distance[nearest] - distance[column])
        while nearest >= 0:
            taker = source[nearest]
            freed = columns[taker]
            owner[nearest], columns[taker] = taker, nearest
            nearest = freed
    return columns


def with_clear_lead(weights: list[list[int]], best: list[int] | None = None) -> list[list[int]]:
    """Add 1 to each cell of an optimum. Any other assignment misses two of them, and loses a factor of 1.00002."""
    for row, column in zip(weights, best or best_assignment(weights)):
        row[column] += 1
    return weights


def has_clear_best(weights: Weights) -> bool:
    """Whether one assignment beats every other by the promised factor."""
    scores = logarithms(weights)
    # The auction ends far closer to the optimum than the lead, so it finds a clear best if there is one.
    columns, prices = auction(scores, CLEAR_GAIN / 2)
    search = FloatSearch(scores, columns, prices)
    return not search.cycle and not _Rivals(weights, columns, search).exist()


class _Rivals:
    """Looks for a cycle of moves that loses no more than the lead. In a move, a row takes another row's column."""

    def __init__(self, weights: Weights, columns: list[int], search: FloatSearch) -> None:
        self._weights, self._columns = weights, columns
        self._reach = LEAD + 2 * len(columns) * CLEAR_GAIN
        self._moves = cache(lambda row: sorted(search.near_ties(row, self._reach), key=itemgetter(1)))
        self._left = set(range(len(columns)))

    def exist(self) -> bool:
        if self._pass_through(0):  # With many ties, this spares listing every move.
            return True
        takers = Counter(other for row in self._left for other, _ in self._moves(row))
        # A row whose column no row takes is in no cycle. Dropping such rows first avoids most searches.
        cleared = [row for row in self._left if not takers[row]]
        while self._left:
            row = cleared.pop() if cleared else min(self._left)
            if takers[row] and self._pass_through(row):
                return True
            self._left.remove(row)
            for other, _ in self._moves(row):
                takers[other] -= 1
                if not takers[other] and other in self._left:
                    cleared.append(other)
        return False

    def _pass_through(self, origin: int) -> bool:
        """Dijkstra's search. Floats choose the paths, and fractions decide whether a cycle is within the lead."""
        queue = [(0.0, origin, origin)]
        lost_by: dict[int, Fraction] = {}
        while queue:
            lost, row, taker = heapq.heappop(queue)
            if row in lost_by:
                continue
            lost_by[row] = lost_by.get(taker, Fraction(1)) * self._loss(taker, row)
            for other, loss in self._moves(row):
                if lost + loss > self._reach:
                    break
                if other == origin and lost_by[row] * self._loss(row, origin) <= _LEAD_FACTOR:
                    return True
                if other in self._left and other not in lost_by:
                    heapq.heappush(queue, (lost + loss, other, row))
        return False

    def _loss(self, taker: int, giver: int) -> Fraction:
        cells = self._weights[taker]
        return Fraction(cells[self._columns[taker]], cells[self._columns[giver]])
