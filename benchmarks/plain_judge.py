"""A tournament judge as most people write one: a process for each case, on its standard input and output."""

import random
import sys
from itertools import pairwise


def main(n: int, seed: int) -> bool:
    random.seed(seed)
    rows = [random.getrandbits(a) for a in range(n + 1)]

    def less(a: int, b: int) -> bool:
        return bool(rows[a] >> b & 1) if a > b else not rows[b] >> a & 1

    print(n, 10_000, flush=True)
    for line in sys.stdin:
        word, *operands = line.split()
        numbers = [int(operand) for operand in operands]
        if word == "answer":
            return sorted(numbers) == list(range(1, n + 1)) and all(less(a, b) for a, b in pairwise(numbers))
        print("<" if less(*numbers) else ">", flush=True)
    return False


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]), int(sys.argv[2])))
