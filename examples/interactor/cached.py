"""A wrong solution of the guessing game: it keeps the replies of one test for the next."""

replies = {}


def is_below(x):
    if x not in replies:
        print("?", x, flush=True)
        replies[x] = input() == "<"
    return replies[x]


for _ in range(int(input())):
    low, high = 1, int(input())
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (low, middle - 1) if is_below(middle) else (middle, high)
    print("!", low, flush=True)
