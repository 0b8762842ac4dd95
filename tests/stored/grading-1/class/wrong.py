"""tournament: ranks the elements by how many others each is less than. That needs a transitive relation."""


def less(a, b):
    print("compare", a, b, flush=True)
    return input() == "<"


n, budget = map(int, input().split())
wins = dict.fromkeys(range(1, n + 1), 0)
for a in range(1, n + 1):
    for b in range(a + 1, n + 1):
        wins[a if less(a, b) else b] += 1
print("answer", *sorted(wins, key=wins.get, reverse=True))
