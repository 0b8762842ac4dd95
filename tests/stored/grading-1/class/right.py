"""tournament: finds each element's place by binary search, which works even without transitivity."""


def less(a, b):
    print("compare", a, b, flush=True)
    return input() == "<"


n, budget = map(int, input().split())
path = []
for x in range(1, n + 1):
    low, high = 0, len(path)
    while low < high:
        middle = (low + high) // 2
        if less(path[middle], x):
            low = middle + 1
        else:
            high = middle
    path.insert(low, x)
print("answer", *path)
