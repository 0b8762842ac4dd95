"""Ways to find a path in a tournament. Each compares all neighbours in its answer, so none needs transitivity."""

from collections.abc import Callable
from functools import partial
from random import Random

from contestant.tournament import Less, binary_insertion, bisect, gamble, merge_insertion, merge_insertion_with_credit

Merge = Callable[[list[int], list[int], Less], list[int]]


def merge_from_the_front(left: list[int], right: list[int], less: Less) -> list[int]:
    merged: list[int] = []
    i = j = 0
    while i < len(left) and j < len(right):
        if less(left[i], right[j]):
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]


def merge_median_first(path: list[int], block: list[int], less: Less) -> list[int]:
    """Search for the place of the block's median, then merge what lies on each side of it."""
    if not path or not block:
        return path + block
    middle = len(block) // 2
    place = bisect(path, block[middle], len(path), less)
    upper = merge_median_first(path[place:], block[middle + 1 :], less)
    lower = merge_median_first(path[:place], block[:middle], less)
    return [*lower, block[middle], *upper]


def merge_hwang_lin(long: list[int], short: list[int], less: Less) -> list[int]:
    """Compare the shorter path's last element with one that is about the ratio of the lengths from the other's end."""
    long, short = long.copy(), short.copy()
    backwards: list[int] = []
    while long and short:
        if len(long) < len(short):
            long, short = short, long
        step = 1 << ((len(long) // len(short)).bit_length() - 1)
        probe = len(long) - step
        if less(short[-1], long[probe]):
            backwards += reversed(long[probe:])
            del long[probe:]
        else:
            place = probe + 1 + bisect(long[probe + 1 :], short[-1], step - 1, less)
            backwards += [*reversed(long[place:]), short.pop()]
            del long[place:]
    return long + short + backwards[::-1]


def merge_sort(merge: Merge, n: int, less: Less) -> list[int]:
    def order(elements: list[int]) -> list[int]:
        half = len(elements) // 2
        return merge(order(elements[:half]), order(elements[half:]), less) if half else elements

    return order(list(range(1, n + 1)))


def blocks(size: int, merge: Merge, n: int, less: Less) -> list[int]:
    """Order each block by binary insertion, and merge it into the path."""
    path: list[int] = []
    for start in range(1, n + 1, size):
        block: list[int] = []
        for x in range(start, min(start + size, n + 1)):
            block.insert(bisect(block, x, len(block), less), x)
        path = merge(path, block, less)
    return path


def quicksort(n: int, less: Less) -> list[int]:
    """Random pivots. An adversary makes the parts very uneven, so a stack stands in for recursion."""
    random = Random(0)
    path: list[int] = []
    parts = [list(range(1, n + 1))]
    while parts:
        part = parts.pop()
        if len(part) < 2:
            path += part
            continue
        pivot = part.pop(random.randrange(len(part)))
        lower: list[int] = []
        upper: list[int] = []
        for x in part:
            (lower if less(x, pivot) else upper).append(x)
        parts += [upper, [pivot], lower]
    return path


METHODS: dict[str, Callable[[int, Less], list[int]]] = {
    "binary insertion": binary_insertion,
    "merge insertion": merge_insertion,
    "merge insertion with credit": merge_insertion_with_credit,
    "gambling, the reference": gamble,
    "merge sort": partial(merge_sort, merge_from_the_front),
    "merge sort, median first": partial(merge_sort, merge_median_first),
    "merge sort, Hwang-Lin merges": partial(merge_sort, merge_hwang_lin),
    "blocks of 4, median first": partial(blocks, 4, merge_median_first),
    "blocks of 32, median first": partial(blocks, 32, merge_median_first),
    "blocks of 32, Hwang-Lin merges": partial(blocks, 32, merge_hwang_lin),
    "blocks of 250, merged from the front": partial(blocks, 250, merge_from_the_front),
    "quicksort, random pivots": quicksort,
}
