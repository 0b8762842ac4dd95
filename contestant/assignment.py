"""The best assignment of rows to columns, for a matrix that is learned one comparison at a time.

This is the Hungarian method: rows join one by one, each along a shortest path to a free column. It runs on the
best value that each cell could still have, and asks about a cell only when a path is about to use it. Costs then
only rise, so the prices stay valid; and every chosen cell is known exactly, so the result is optimal.
"""

from __future__ import annotations

import random
from typing import Callable

from contestant.costs import Cost
from protocols.messages import GREATER, LESS

Compare = Callable[[int, int, int], str]  # (row, column, weight) -> how the cell compares with that weight

SAMPLE_SIZE = 40
SAMPLE_RANK = 6


class Cells:
    """What the replies have shown: each cell's weight lies between `low` and `high`."""

    def __init__(self, n: int, top: int, compare: Compare) -> None:
        self.n = n
        self.low = [[1] * n for _ in range(n)]
        self.high = [[top] * n for _ in range(n)]
        self.first_pivot = (1 + top) // 2
        self._top = top
        self._compare = compare

    def narrow(self, row: int, column: int) -> None:
        """Spend one query on a cell that is not known exactly."""
        low, high = self.low[row][column], self.high[row][column]
        pivot = self.first_pivot if (low, high) == (1, self._top) else (low + high) // 2
        reply = self._compare(row, column, pivot)
        if reply != LESS:
            self.low[row][column] = pivot + (reply == GREATER)
        if reply != GREATER:
            self.high[row][column] = pivot - (reply == LESS)

    def resolve(self, row: int, column: int) -> int:
        while self.low[row][column] < self.high[row][column]:
            self.narrow(row, column)
        return self.low[row][column]


def bisect_everything(cells: Cells, cost: Cost) -> list[int]:
    """Learn the whole matrix, then solve it."""
    return solve_known([[cells.resolve(i, j) for j in range(cells.n)] for i in range(cells.n)], cost)


def lazy(cells: Cells, cost: Cost) -> list[int]:
    """Learn only the cells that matter."""
    n = cells.n
    if n == 1:
        return [0]
    if n * n >= 10 * SAMPLE_SIZE:
        # Most cells only have to be ruled out. One query does that, if it compares the cell with a high weight.
        sample = random.Random(0).sample(range(n * n), SAMPLE_SIZE)
        cells.first_pivot = sorted(cells.resolve(*divmod(cell, n)) for cell in sample)[-SAMPLE_RANK]
    costs = [[cost(weight) for weight in row] for row in cells.high]

    def raise_cost(row: int, column: int) -> bool:
        high = cells.high[row][column]
        while cells.low[row][column] < high:
            cells.narrow(row, column)
            if cells.high[row][column] < high:
                costs[row][column] = cost(cells.high[row][column])
                return True
        return False

    return _Hungarian(costs, raise_cost).solve()


def solve_known(weights: list[list[int]], cost: Cost) -> list[int]:
    """The column for each row of a matrix that is known exactly."""
    return _Hungarian([list(map(cost, row)) for row in weights], lambda row, column: False).solve()


class _Hungarian:
    """`raise_cost(row, column)` either raises that entry of `costs`, or returns False: the cost is exact."""

    def __init__(self, costs: list[list[int]], raise_cost: Callable[[int, int], bool]) -> None:
        self.n = len(costs)
        self.costs = costs
        self.raise_cost = raise_cost
        self.price = [0] * self.n  # every assigned row holds a column of least cost + price
        self.row_of: dict[int, int] = {}
        self.column_of = [-1] * self.n

    def solve(self) -> list[int]:
        for row in range(self.n):
            self._add(row)
        return self.column_of

    def _add(self, new_row: int) -> None:
        """Dijkstra's search from `new_row` to a free column, then shift the rows along that path."""
        costs, price = self.costs, self.price
        # Free columns come first, so that they win ties and end the search early.
        unreached = sorted(range(self.n), key=self.row_of.__contains__)
        distance = [cost + extra for cost, extra in zip(costs[new_row], price)]
        came_from = [new_row] * self.n
        offset = {new_row: 0}  # a column's distance through a row is offset + cost + price
        while True:
            column = min(unreached, key=distance.__getitem__)
            if self.raise_cost(came_from[column], column):
                cost, came_from[column] = min((start + costs[r][column], r) for r, start in offset.items())
                distance[column] = cost + price[column]
                continue
            if column not in self.row_of:
                break
            unreached.remove(column)
            row = self.row_of[column]
            row_costs = costs[row]
            start = offset[row] = distance[column] - row_costs[column] - price[column]
            for other in unreached:
                through_row = start + row_costs[other] + price[other]
                if through_row < distance[other]:
                    distance[other], came_from[other] = through_row, row

        for row in offset.keys() - {new_row}:
            price[self.column_of[row]] += distance[column] - distance[self.column_of[row]]
        while column != -1:
            row = came_from[column]
            freed = self.column_of[row]
            self.row_of[column], self.column_of[row] = row, column
            column = freed


STRATEGIES = {"lazy": lazy, "bisect": bisect_everything}
