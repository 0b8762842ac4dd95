"""Finding a Hamiltonian path in a tournament with few comparisons.

The relation need not be transitive, yet binary search still works. If x is known to come after the element
left of a range and before the element right of it, then asking about the middle keeps that true for one half.
When the range is empty, x has been compared with both of its new neighbours, and a path needs nothing more.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Callable

Less = Callable[[int, int], bool]
Search = Callable[[list[int], int, int], int]  # (path, x, end) -> where x fits within path[:end]

STARTING_CREDIT = 16


def bisect(path: list[int], x: int, end: int, less: Less) -> int:
    """Where x fits within path[:end], given that x < path[end] if there is such an element."""
    start = 0
    while start < end:
        middle = (start + end) // 2
        if less(path[middle], x):
            start = middle + 1
        else:
            end = middle
    return start


def binary_insertion(n: int, less: Less) -> list[int]:
    """Insert the elements one by one. At most 8,977 queries for 1,000 elements."""
    path: list[int] = []
    for x in range(1, n + 1):
        path.insert(bisect(path, x, len(path), less), x)
    return path


def merge_insertion(n: int, less: Less) -> list[int]:
    """Ford and Johnson's method. At most 8,641 queries for 1,000 elements."""
    return _merge_insert(list(range(1, n + 1)), less, lambda path, x, end: bisect(path, x, end, less))


def merge_insertion_with_credit(n: int, less: Less) -> list[int]:
    """Merge insertion that tries a short scan before each search.

    In a random tournament x fits after any element with probability 1/2, so a scan ends in two queries on
    average. Each scanning query costs a credit, and a hit earns what the search might have cost. Credit is
    never negative, so the worst case is that of merge insertion plus the starting credit.
    """
    credit = STARTING_CREDIT

    def search(path: list[int], x: int, end: int) -> int:
        nonlocal credit
        if end >= 4:
            search_cost = end.bit_length()
            while credit and end:
                credit -= 1
                if less(path[end - 1], x):
                    credit += search_cost
                    return end
                end -= 1
        return bisect(path, x, end, less)

    return _merge_insert(list(range(1, n + 1)), less, search)


def _merge_insert(elements: list[int], less: Less, search: Search) -> list[int]:
    """Pair the elements, order the greater of each pair recursively, then insert the lesser ones."""
    if len(elements) < 2:
        return elements
    lesser_of = {}
    for a, b in zip(elements[::2], elements[1::2]):
        if less(a, b):
            lesser_of[b] = a
        else:
            lesser_of[a] = b
    greater = _merge_insert(list(lesser_of), less, search)
    pending = [lesser_of[x] for x in greater] + elements[2 * len(greater) :]

    path = [pending[0], *greater]
    for i in _insertion_order(len(pending)):
        # Search exactly the part before the partner. Searching further is harmless in a total order,
        # but here it could put x next to an element that it was never compared with.
        end = path.index(greater[i], i) if i < len(greater) else len(path)
        path.insert(search(path, pending[i], end), pending[i])
    return path


def _insertion_order(count: int) -> Iterator[int]:
    """2 1, 4 3, 10..5, 20..11, ...: within the k-th group no range holds more than 2**(k+1) - 1 elements."""
    done, group_end = 1, 3
    while done < count:
        yield from reversed(range(done, min(group_end, count)))
        done, group_end = group_end, group_end + 2 * done


STRATEGIES = {
    "credit": merge_insertion_with_credit,
    "merge-insertion": merge_insertion,
    "binary-insertion": binary_insertion,
}
