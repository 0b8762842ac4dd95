"""Students' bugs on `keys` and `ornaments`. The arguments are the problem and the bug."""

import math
import sys
from itertools import permutations

PROBLEM, BUG = sys.argv[1:]
KEYS = PROBLEM == "keys"


def compare(i, j, value):
    pivot = value * 0.00001 if BUG == "float-pivot" else value / 100_000 if KEYS else value
    print("compare", i + 1, j + 1, value if BUG == "unscaled" else pivot, flush=True)
    return input()


def cell(i, j):
    low, high = 1, 99_999 if KEYS else 100
    if BUG == "linear-search":
        return next(value for value in range(low, high + 1) if compare(i, j, value) == "=")
    for _ in range(1 if BUG == "coarse" else 1000):
        middle = (low + high) // 2
        reply = compare(i, j, middle)
        if reply == "=" and BUG != "stuck-search":
            return middle
        if reply == (">" if BUG == "swapped" else "<"):
            high = middle - 1
        else:
            low = middle + (BUG != "stuck-search")
        if low > high and BUG != "float-pivot":
            break
    return max(1, min(low, high))


def solve(weights):
    if BUG == "greedy":
        taken = []
        for row in weights:
            taken.append(max((j for j in range(n) if j not in taken), key=row.__getitem__))
        return taken
    total = sum if BUG == "sum" else math.prod
    choose = min if BUG in ("worst", "risks") else max
    return choose(permutations(range(n)), key=lambda columns: total(weights[i][columns[i]] for i in range(n)))


n = int(input().split()[0])
cells = [[cell(i, j) for j in range(n)] for i in range(n)]
answer = solve([[100_000 - p for p in row] for row in cells] if KEYS and BUG != "risks" else cells)
if (BUG == "inverse") == KEYS:
    answer = [answer.index(j) for j in range(n)]
print("answer", *(k + (BUG != "zero-based") for k in answer))
