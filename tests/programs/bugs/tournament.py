"""Students' bugs on `tournament`. The argument picks one."""

import sys

BUG = sys.argv[1]


def less(a, b):
    early = input() if BUG == "reads-first" else None
    print("compare", a, b, flush=True)
    if early:
        return early == "<"
    if BUG == "never-reads":
        return a < b
    if BUG == "keeps-newline":
        return sys.stdin.readline() == "<"
    if BUG == "one-character":
        return sys.stdin.read(1) == "<"
    if BUG == "expects-yes":
        return input() == "YES"
    if BUG == "number":
        return int(input()) < 0
    if BUG == "reads-twice":
        return input() != ">" and input() != ">"
    reply = input()
    if BUG == "asks-again" and a % 2:
        print("compare", b, a, flush=True)
        input()
    return reply == "<"


def place(x, path):
    if BUG == "linear-insertion":
        return next((k for k, other in enumerate(path) if less(x, other)), len(path))
    low, high = 0, len(path) - (BUG == "skips-last")
    while low < high:
        middle = (low + high) // 2
        if less(x, path[middle]):
            high = middle
        else:
            low = middle + (BUG != "stuck-search")
    return low


def solve(elements):
    if BUG == "counts-wins":
        return sorted(elements, key=lambda a: sum(less(b, a) for b in elements if b != a))
    if BUG == "quicksort" and elements:
        pivot, *rest = elements
        before = {x for x in rest if less(x, pivot)}
        return [*solve(sorted(before)), pivot, *solve([x for x in rest if x not in before])]
    path = []
    for x in elements:
        path.insert(place(x, path), x)
    if BUG == "ranks":
        return [path.index(x) + 1 for x in elements]
    return path[::-1] if BUG == "reversed" else path


greeting = sys.stdin.read() if BUG == "reads-all" else input()
n = int(greeting if BUG == "only-n" else greeting.split()[-1 if BUG == "budget-as-n" else 0])
if BUG == "two-lines":
    input()
if BUG == "test-count":
    n, _ = map(int, input().split())
first = 0 if BUG == "zero-based" else 1
print("answer", *solve(range(first, first + n)))
