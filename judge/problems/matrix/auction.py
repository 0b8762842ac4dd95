"""A nearly best assignment by Bertsekas's auction, which ties do not slow down as they do augmenting paths.

A row with no column bids for the one that is worth most to it at today's prices, and pushes its owner out. Each bid
raises a price by at least `step`. Rounds with ever smaller steps start from the prices of the round before.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import sub

_STEP_DIVISOR = 8
_SHORTLIST = 32


def auction(scores: Sequence[Sequence[float]], last_step: float) -> tuple[list[int], list[float]]:
    """Each row's column and each column's price. At those prices no row gains over `last_step` from another column."""
    n = len(scores)
    prices = [sum(column) / n for column in zip(*scores)]  # These are final if the rows are proportional.
    if n == 1:
        return [0], prices
    values = (list(map(sub, row, prices)) for row in scores)
    step = max(max(row) - min(row) for row in values)
    bidders = [_Bidder(row) for row in scores]
    while True:
        step = max(step / _STEP_DIVISOR, last_step)
        columns = _round(bidders, prices, step)
        if step == last_step:
            return columns, prices


class _Bidder:
    """Remembers a row's best few columns. Prices only rise, so no other is ever worth more than it was then."""

    def __init__(self, scores: Sequence[float]) -> None:
        self._scores = scores
        self._shortlist: list[int] = []
        self._best_of_rest = 0.0

    def choose(self, prices: list[float]) -> tuple[int, float]:
        """The best column, and a margin by which it certainly beats the others."""
        values = [self._scores[column] - prices[column] for column in self._shortlist]
        if not values or max(values) <= self._best_of_rest:
            values = self._look_again(prices)
        best = max(values)
        place = values.index(best)
        values[place] = self._best_of_rest
        return self._shortlist[place], best - max(values)

    def _look_again(self, prices: list[float]) -> list[float]:
        values = list(map(sub, self._scores, prices))
        *self._shortlist, next_best = sorted(range(len(values)), key=values.__getitem__, reverse=True)[:_SHORTLIST]
        self._best_of_rest = values[next_best]
        return [values[column] for column in self._shortlist]


def _round(bidders: list[_Bidder], prices: list[float], step: float) -> list[int]:
    columns = [0] * len(bidders)
    owners: dict[int, int] = {}
    for first in range(len(bidders)):
        row: int | None = first
        while row is not None:
            column, margin = bidders[row].choose(prices)
            prices[column] += margin + step
            columns[row] = column
            owners[column], row = row, owners.get(column)
    return columns
