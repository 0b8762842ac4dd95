"""Prints one test file: N, and then the secret number of each test."""

import random
import sys

n, seed = map(int, sys.argv[1:])
random.seed(seed)
print(n)
print(*(random.randint(1, n) for _ in range(random.randint(1, 9))))
