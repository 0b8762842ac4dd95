"""tournament: always finds a path, but a scan for each element can cost N * (N - 1) / 2 queries."""


def less(a, b):
    print("compare", a, b, flush=True)
    return input() == "<"


n, budget = map(int, input().split())
path = []
for x in range(1, n + 1):
    place = 0
    while place < len(path) and less(path[place], x):
        place += 1
    path.insert(place, x)
print("answer", *path)
