"""Finding a Hamiltonian path in a tournament with few comparisons.

The relation need not be transitive, yet binary search still works. If x is known to come after the element
left of a range and before the element right of it, then asking about the middle keeps that true for one half.
When the range is empty, x has been compared with both of its new neighbours, and a path needs nothing more.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Callable

Less = Callable[[int, int], bool]
Search = Callable[[list[int], int, int], int]  # (path, x, end) -> where x fits within path[:end]
Pair = tuple[int, int]  # (a, b), where a < b is known

STARTING_CREDIT = 16  # the queries that a strategy may lose on bad luck, beyond merge insertion's worst case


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
    return _merge_insert(list(range(1, n + 1)), less, partial(bisect, less=less))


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


def gamble(n: int, less: Less, credit: int = STARTING_CREDIT) -> list[int]:
    """About 1.5 queries an element in a random tournament, and at worst merge insertion's worst case plus `credit`.

    1. Compare the elements in pairs, as merge insertion does.
    2. Keep one path, and ask whether the next pair can follow its tail. In a random tournament half of them can.
    3. Take such a gamble only if the safe finish would still be within the limit after it, won or lost.
    4. The safe finish: order the other pairs by merge insertion, and merge the two paths.
    """
    limit = merge_insertion_cost(n) + credit
    pairs, single = _pair_up(list(range(1, n + 1)), less)
    queue = deque(pairs)
    spent = len(queue)
    path: list[int] = []

    def can_finish(length: int, spent: int) -> bool:
        """With a path of this length. The other pairs have had their first query already."""
        others = n - length
        return spent + merge_insertion_cost(others) - others // 2 + merge_cost(length, others) <= limit

    if queue and can_finish(2, spent):
        path += queue.popleft()
    lost: set[Pair] = set()  # A lost gamble shows an edge too.
    losses = 0  # against the present tail; once every pair has lost, there is nothing new to ask
    while path and losses < len(queue) and can_finish(len(path), spent + 1) and can_finish(len(path) + 2, spent + 1):
        a, b = queue.popleft()
        spent += 1
        if less(path[-1], a):
            path += [a, b]
            losses = 0
        else:
            queue.append((a, b))
            lost.add((a, path[-1]))
            losses += 1

    def less_if_unknown(a: int, b: int) -> bool:
        return (a, b) in lost or ((b, a) not in lost and less(a, b))

    others = _order_pairs(list(queue), single, less, partial(bisect, less=less))
    return merge(path, others, less_if_unknown)


def merge(first: list[int], second: list[int], less: Less) -> list[int]:
    """Hwang and Lin's method: find each element of the shorter path by skipping whole blocks of the longer one.

    The result grows from its end. The tails of both paths are always known to be less than its first element,
    so either may come next, and no transitivity is needed.
    """
    short, long = sorted([first[:], second[:]], key=len)
    block = _block_size(len(short), len(long))
    merged: list[int] = []
    while short and long:
        start = len(long) - block
        if start >= 0 and less(short[-1], long[start]):
            merged = long[start:] + merged
            del long[start:]
        else:
            start = max(0, start + 1)
            start += bisect(long[start:], short[-1], len(long) - start, less)
            merged = [short.pop(), *long[start:], *merged]
            del long[start:]
    return short + long + merged


def merge_cost(first: int, second: int) -> int:
    """The most queries that `merge` needs: one to skip each block, and a search in one block for each element."""
    short, long = sorted([first, second])
    block = _block_size(short, long)
    return short * block.bit_length() + long // block - 1 if short else 0


def _block_size(short: int, long: int) -> int:
    """The greatest power of 2 that is at most long / short."""
    return 1 << (long // short).bit_length() - 1 if short else 1


def merge_insertion_cost(n: int) -> int:
    """The most queries that merge insertion needs: the sum of ceil(log2(3k / 4)) for k up to n, in closed form."""
    levels = (6 * n).bit_length() - 1
    return n * ((3 * n - 1).bit_length() - 2) - (1 << levels) // 3 + levels // 2 if n else 0


def _merge_insert(elements: list[int], less: Less, search: Search) -> list[int]:
    """Pair the elements, order the greater of each pair recursively, then insert the lesser ones."""
    if len(elements) < 2:
        return elements
    return _order_pairs(*_pair_up(elements, less), less, search)


def _pair_up(elements: list[int], less: Less) -> tuple[list[Pair], list[int]]:
    """The pairs, and the one element that may be left over."""
    pairs = [(a, b) if less(a, b) else (b, a) for a, b in zip(elements[::2], elements[1::2])]
    return pairs, elements[2 * len(pairs) :]


def _order_pairs(pairs: list[Pair], single: list[int], less: Less, search: Search) -> list[int]:
    if not pairs:
        return single
    lesser_of = {b: a for a, b in pairs}
    greater = _merge_insert(list(lesser_of), less, search)
    pending = [lesser_of[x] for x in greater] + single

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
    "gamble": gamble,
    "credit": merge_insertion_with_credit,
    "merge-insertion": merge_insertion,
    "binary-insertion": binary_insertion,
}
