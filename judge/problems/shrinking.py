"""Which elements to try removing from a failing instance."""

from __future__ import annotations

from collections.abc import Iterator

MAX_N_TO_TRY_EACH = 64


def cuts(n: int) -> Iterator[tuple[int, int]]:
    """Ranges to remove, largest first: a half, a quarter and so on from each end, then single elements."""
    length = n // 2
    while length:
        yield n - length, n
        yield 0, length
        length //= 2
    if n <= MAX_N_TO_TRY_EACH:
        yield from ((a, a + 1) for a in range(1, n - 1))
