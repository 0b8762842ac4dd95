"""The usual wrong ideas about an assignment problem, each with the assignment that it gives on a small matrix."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import permutations
from typing import Callable

from judge.problems.matrix.optimality import inverse

Matrix = list[list[int]]

_BY_SUM = "It finds the best by sum, but the product counts. Add up logarithms instead."
_GREEDY = "It chooses greedily: {}. An early choice can force a bad later one, so compare whole assignments."
_WORST = "It finds the worst assignment, not the best: it minimises what it should maximise."
_RISKS = "It minimises the product of all p. Maximise the product of all 1 - p instead."


def best_by(weights: Matrix, score: Callable[[Iterable[int]], int]) -> list[int]:
    choices = permutations(range(len(weights)))
    return list(max(choices, key=lambda columns: score(row[j] for row, j in zip(weights, columns))))


def wrong_ideas(weights: Matrix, inverse_hint: str, certain: int | None) -> dict[str, list[int]]:
    """Each row's column, by the hint for the idea. `certain` is the weight of probability 1, where cells are risks."""
    cells = [(i, j) for i in range(len(weights)) for j in range(len(weights))]
    heaviest_first = sorted(cells, key=lambda cell: -weights[cell[0]][cell[1]])
    by_row = sorted(heaviest_first, key=lambda cell: cell[0])
    by_column = sorted(heaviest_first, key=lambda cell: cell[1])
    ideas = {
        inverse_hint: inverse(best_by(weights, math.prod)),
        _BY_SUM: best_by(weights, sum),
        _WORST: best_by(weights, lambda chosen: -math.prod(chosen)),
        _GREEDY.format("each row in turn takes its best free column"): _take_while_free(by_row),
        _GREEDY.format("each column in turn takes its best free row"): _take_while_free(by_column),
        _GREEDY.format("it takes the best free cell again and again"): _take_while_free(heaviest_first),
    }
    if certain:
        ideas[_RISKS] = best_by(weights, lambda chosen: -math.prod(certain - weight for weight in chosen))
        riskiest = best_by(weights, lambda chosen: math.prod(certain - weight for weight in chosen))
        ideas["It maximises the product of all p. Maximise the product of all 1 - p instead."] = riskiest
    return ideas


def _take_while_free(cells: list[tuple[int, int]]) -> list[int]:
    chosen: dict[int, int] = {}
    for row, column in cells:
        if row not in chosen and column not in chosen.values():
            chosen[row] = column
    return [chosen[row] for row in sorted(chosen)]
