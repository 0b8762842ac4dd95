"""Stores a tournament as bits, and parses a query about one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from judge.problems.indices import labels
from protocols.messages import parse_index
from protocols.violations import BadMessage


class Relation:
    """A tournament on 0..n-1. For b < a as numbers, bit b of `rows[a]` says that a precedes b."""

    def __init__(self, rows: Iterable[int]) -> None:
        self.rows = [row & ((1 << a) - 1) for a, row in enumerate(rows)]
        self.n = len(self.rows)

    @classmethod
    def ordered(cls, order: Sequence[int]) -> Relation:
        """The total order that lists `order`, least first."""
        rows, later = [0] * len(order), 0
        for a in reversed(order):
            rows[a] = later
            later |= 1 << a
        return cls(rows)

    def less(self, a: int, b: int) -> bool:
        return bool(self.rows[a] >> b & 1) if a >= b else not self.rows[b] >> a & 1

    def set_less(self, a: int, b: int) -> None:
        if a > b:
            self.rows[a] |= 1 << b
        elif a < b:
            self.rows[b] &= ~(1 << a)

    def without(self, start: int, end: int) -> Relation:
        """What is left when the elements start..end-1 are removed."""
        kept = self.rows[:start] + self.rows[end:]
        before = (1 << start) - 1
        return Relation((row & before) | (row >> end << start) for row in kept)

    def matrix(self) -> list[str]:
        """A string of 0s and 1s for each element."""
        n = self.n
        lower = "".join(f"{row:0{n}b}"[::-1] for row in self.rows)
        flip = str.maketrans("01", "10")
        rows = []
        for a in range(n):
            up_to_diagonal = lower[a * n : a * n + a + 1]
            column_below = lower[(a + 1) * n + a :: n]  # Cell (a, b) is the opposite of cell (b, a).
            rows.append(up_to_diagonal + column_below.translate(flip))
        return rows


def parse_pair(query: list[str], n: int) -> tuple[int, int]:
    if len(query) != 2:
        raise BadMessage(f"'compare a b' takes 2 numbers, not {len(query)}")
    try:
        known = labels(n)
        return known[query[0]], known[query[1]]
    except KeyError:
        return parse_index(query[0], n) - 1, parse_index(query[1], n) - 1
