"""An adversary that keeps its replies consistent with a total order, and each of them uninformative."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import compress

from judge.core.problem import Adversary
from judge.problems.relation import Relation, labels, parse_pair
from protocols.messages import EQUAL, GREATER, LESS, parse_permutation
from protocols.violations import Violation

_count_bits = getattr(int, "bit_count", lambda bits: bin(bits).count("1"))
_DIGIT_VALUES = bytes.maketrans(b"01", b"\0\1")


class TournamentAdversary(Adversary[Relation]):
    def __init__(self, n: int) -> None:
        self.n = n
        self._labels = labels(n)
        self._elements = list(range(n))  # A range would make each number anew, on every pass.
        # The transitive closure of the replies, as bit sets. Each element is in both of its own.
        self._below = [1 << a for a in range(n)]
        self._above = self._below.copy()
        self._told: set[int] = set()  # a * n + b for each reply "a < b"

    def reply(self, query: list[str]) -> str:
        try:
            first, second = query
            a, b = self._labels[first], self._labels[second]
        except (KeyError, ValueError):
            a, b = parse_pair(query, self.n)
        if a == b:
            return EQUAL
        if self._above[a] >> b & 1:
            less = True
        elif self._above[b] >> a & 1:
            less = False
        else:
            # Say what the contestant would expect, so that it learns as little as possible.
            less = self._height(a) <= self._height(b)
            self._close(*((a, b) if less else (b, a)))
        self._told.add(a * self.n + b if less else b * self.n + a)
        return LESS if less else GREATER

    def witness(self, answer: list[str] | None) -> Relation:
        relation = Relation.ordered(sorted(range(self.n), key=lambda a: _count_bits(self._below[a])))
        try:
            path = parse_permutation(answer or [], self.n)
        except Violation:
            return relation
        for a, b in zip(path, path[1:]):
            if a * self.n + b not in self._told:
                relation.set_less(b, a)  # legal even against the closure: a tournament may have cycles
                break
        return relation

    def _height(self, a: int) -> int:
        return int(_count_bits(self._below[a]) - _count_bits(self._above[a]))

    def _close(self, a: int, b: int) -> None:
        """Record a < b, touching only the rows that change."""
        below, above = self._below, self._above
        lower, upper = below[a], above[b]
        gain_above, gain_below = lower ^ lower & below[b], upper ^ upper & above[a]
        for x in self._members(gain_above):
            above[x] |= upper
        for x in self._members(gain_below):
            below[x] |= lower

    def _members(self, bits: int) -> Iterable[int]:
        if _count_bits(bits) * 24 > bits.bit_length():
            return compress(self._elements, bin(bits).encode().translate(_DIGIT_VALUES)[:1:-1])
        members = []
        while bits:
            top = bits.bit_length() - 1
            members.append(top)
            bits ^= 1 << top
        return members
