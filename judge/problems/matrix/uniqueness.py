"""The promise of `keys`: the best product is more than 1.00001 times any other.

This module makes and validates instances. `optimality` checks answers, and does not depend on it.
"""

from __future__ import annotations

import heapq
import math

from judge.problems.matrix.optimality import CLEAR_GAIN, FloatSearch, Weights, logarithms

LEAD = math.log(1.00001)


def best_assignment(weights: Weights) -> list[int]:
    """A column for each row, optimal up to rounding, by shortest augmenting paths."""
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


def leads_clearly(weights: Weights, columns: list[int]) -> bool:
    """Whether `columns` beats every other assignment by the promised factor."""
    search = FloatSearch(logarithms(weights), columns)
    if search.cycle:
        return False
    moves = [search.near_ties(row, LEAD + len(columns) * CLEAR_GAIN) for row in range(len(columns))]
    return not any(_has_cheap_cycle(moves, row) for row in range(len(columns)))


def _has_cheap_cycle(moves: list[list[tuple[int, float]]], origin: int) -> bool:
    """Dijkstra's search for a cycle through `origin`, and no earlier row, that loses no more than the lead."""
    queue, settled = [(0.0, origin)], set()
    while queue:
        lost, row = heapq.heappop(queue)
        if row not in settled:
            settled.add(row)
            for other, loss in moves[row]:
                if other >= origin and lost + loss <= LEAD + 1e-12:
                    if other == origin:
                        return True
                    heapq.heappush(queue, (lost + loss, other))
    return False
