"""An adversary that keeps its replies consistent with a total order, and each of them uninformative."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import compress

from judge.core.problem import Adversary
from judge.problems.tournament.relation import Relation, parse_pair
from protocols.messages import EQUAL, GREATER, LESS, parse_permutation
from protocols.violations import Violation

_count_bits = getattr(int, "bit_count", lambda bits: bin(bits).count("1"))
_DIGIT_VALUES = bytes.maketrans(b"01", b"\0\1")


class TournamentAdversary(Adversary[Relation]):
    def __init__(self, n: int) -> None:
        self.n = n
        self._elements = list(range(n))  # A range would make each number anew, on every pass.
        # The transitive closure of the replies, as bit sets. Each element is in both of its own.
        self._below = [1 << a for a in range(n)]
        self._above = self._below.copy()
        # Programs ask about one element many times in a row, so only that pivot's sets are kept up to date at once.
        # The sets that are owed an update belong to elements related to it, and no query about it reads those.
        self._pivot = self._owed_above = self._owed_below = 0
        self._told: set[int] = set()  # a * n + b for each reply "a < b"

    def reply(self, query: list[str]) -> str:
        a, b = parse_pair(query, self.n)
        if a == b:
            return EQUAL
        below, above = self._below, self._above
        if self._pivot != a and self._pivot != b:
            self._settle()
            self._pivot = a if _count_bits(below[a] | above[a]) < _count_bits(below[b] | above[b]) else b
        pivot, other = (a, b) if self._pivot == a else (b, a)
        if above[pivot] >> other & 1:
            less = pivot == a
        elif below[pivot] >> other & 1:
            less = pivot == b
        else:
            # Say what the contestant would expect, so that it learns as little as possible.
            less = _count_bits(below[a]) - _count_bits(above[a]) <= _count_bits(below[b]) - _count_bits(above[b])
            low, high = (a, b) if less else (b, a)
            lower, upper = below[low], above[high]
            self._owed_above |= lower ^ lower & below[high]
            self._owed_below |= upper ^ upper & above[low]
            if pivot == high:
                below[pivot] |= lower
            else:
                above[pivot] |= upper
        self._told.add(a * self.n + b if less else b * self.n + a)
        return LESS if less else GREATER

    def witness(self, answer: list[str] | None) -> Relation:
        self._settle()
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

    def _settle(self) -> None:
        """Pass on what the replies about the pivot imply, touching only the sets that change."""
        for sets, owed in ((self._above, self._owed_above), (self._below, self._owed_below)):
            gain = sets[self._pivot]
            for x in self._members(owed):
                sets[x] |= gain
        self._owed_above = self._owed_below = 0

    def _members(self, bits: int) -> Iterable[int]:
        if _count_bits(bits) * 24 > bits.bit_length():
            return compress(self._elements, bin(bits).encode().translate(_DIGIT_VALUES)[:1:-1])
        members = []
        while bits:
            top = bits.bit_length() - 1
            members.append(top)
            bits ^= 1 << top
        return members
