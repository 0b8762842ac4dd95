"""An adversary whose replies fit a total order, and tell the contestant as little as possible."""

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
        self._elements = list(range(n))  # A range would create each number again on every pass.
        # The transitive closure of the replies, as bit sets. Each element is in both of its own sets.
        self._below = [1 << a for a in range(n)]
        self._above = self._below.copy()
        # Programs ask about one element, the pivot, many times in a row. Only its sets are updated at once.
        # The other sets that change are marked as stale. They belong to elements whose order with the pivot is known,
        # so no query about the pivot reads them.
        self._pivot = self._stale_above = self._stale_below = 0
        self._told: set[int] = set()  # a * n + b for each reply "a < b"

    def reply(self, query: list[str]) -> str:
        a, b = parse_pair(query, self.n)
        if a == b:
            return EQUAL
        below, above = self._below, self._above
        if self._pivot != a and self._pivot != b:
            self._update_stale_sets()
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
            self._stale_above |= lower ^ (lower & below[high])  # like `& ~`, but faster
            self._stale_below |= upper ^ (upper & above[low])
            if pivot == high:
                below[pivot] |= lower
            else:
                above[pivot] |= upper
        self._told.add(a * self.n + b if less else b * self.n + a)
        return LESS if less else GREATER

    def witness(self, answer: list[str] | None) -> Relation:
        self._update_stale_sets()
        relation = Relation.ordered(sorted(range(self.n), key=lambda a: _count_bits(self._below[a])))
        try:
            path = parse_permutation(answer or [], self.n)
        except Violation:
            return relation
        for a, b in zip(path, path[1:]):
            if a * self.n + b not in self._told:
                relation.set_less(b, a)  # Even if the replies imply a < b, because a tournament may have cycles.
                break
        return relation

    def _update_stale_sets(self) -> None:
        """Pass on what the replies about the pivot imply, touching only the sets that change."""
        for sets, stale in ((self._above, self._stale_above), (self._below, self._stale_below)):
            gain = sets[self._pivot]
            for x in self._members(stale):
                sets[x] |= gain
        self._stale_above = self._stale_below = 0

    def _members(self, bits: int) -> Iterable[int]:
        """The elements in a bit set. A dense set is quicker to scan as text than bit by bit."""
        if _count_bits(bits) * 24 > bits.bit_length():
            return compress(self._elements, bin(bits).encode().translate(_DIGIT_VALUES)[:1:-1])
        members = []
        while bits:
            top = bits.bit_length() - 1
            members.append(top)
            bits ^= 1 << top
        return members
