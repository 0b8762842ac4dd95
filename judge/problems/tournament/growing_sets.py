"""Bit sets of which thousands gain the same elements at once."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import compress
from math import isqrt

count_bits = getattr(int, "bit_count", lambda bits: bin(bits).count("1"))
_DIGIT_VALUES = bytes.maketrans(b"01", b"\0\1")


class GrowingSets:
    """A set for each of N elements, which at first holds that element alone.

    Elements whose sets have lately gained the same form a group, and the gain is stored once, with the group. When
    there are over √N groups, the gains move into the sets. So a change to many sets takes about √N steps, not N.
    """

    def __init__(self, n: int) -> None:
        self._elements = list(range(n))  # A range would create each number again on every pass.
        self._own = [1 << a for a in range(n)]
        self._max_groups = isqrt(n)
        self._start_one_group()

    def of(self, element: int) -> int:
        return self._own[element] | self._gains[self._group_of[element]]

    def add(self, element: int, gain: int) -> None:
        self._own[element] |= gain

    def add_to_each(self, elements: int, gain: int) -> None:
        """`elements` is a bit set too."""
        if count_bits(elements) <= self._max_groups:
            for element in self._members(elements):
                self._own[element] |= gain
            return
        for group, members in enumerate(self._groups.copy()):
            inside = members & elements
            if inside == members:
                self._gains[group] |= gain
            elif inside:
                self._split(group, inside, gain)
        if len(self._groups) > self._max_groups:
            gains = self._gains
            for element, group in enumerate(self._group_of):
                if gains[group]:
                    self._own[element] |= gains[group]
            self._start_one_group()

    def _start_one_group(self) -> None:
        n = len(self._own)
        self._groups = [(1 << n) - 1]
        self._gains = [0]
        self._group_of = [0] * n

    def _split(self, group: int, inside: int, gain: int) -> None:
        """Only `inside` gets the gain. The smaller part becomes the new group, which renumbers fewer elements."""
        staying, staying_gain = self._groups[group] ^ inside, self._gains[group]
        leaving, leaving_gain = inside, staying_gain | gain
        if count_bits(leaving) > count_bits(staying):
            staying, staying_gain, leaving, leaving_gain = leaving, leaving_gain, staying, staying_gain
        self._groups[group], self._gains[group] = staying, staying_gain
        new_group = len(self._groups)
        self._groups.append(leaving)
        self._gains.append(leaving_gain)
        for element in self._members(leaving):
            self._group_of[element] = new_group

    def _members(self, bits: int) -> Iterable[int]:
        """The elements in a bit set. A dense set is quicker to scan as text than bit by bit."""
        if count_bits(bits) * 24 > bits.bit_length():
            return compress(self._elements, bin(bits).encode().translate(_DIGIT_VALUES)[:1:-1])
        members = []
        while bits:
            top = bits.bit_length() - 1
            members.append(top)
            bits ^= 1 << top
        return members
