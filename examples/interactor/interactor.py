"""The judge's side of the guessing game. Exit status 0 accepts, and 1 rejects."""

import sys


def receive():
    words = sys.stdin.readline().split()
    if len(words) != 2 or words[0] not in ("?", "!") or not words[1].isdecimal():
        sys.exit("expected '? x' or '! x'")  # This prints the message, and exits with status 1.
    return words[0], int(words[1])


with open(sys.argv[1], encoding="utf-8") as file:
    n, *secrets = map(int, file.read().split())

print(len(secrets), flush=True)
for test, secret in enumerate(secrets, 1):
    print(n, flush=True)
    queries = 0
    kind, x = receive()
    while kind == "?":
        queries += 1
        if queries > n.bit_length():
            sys.exit(f"in test {test}, there were too many queries")
        print("<" if secret < x else ">=", flush=True)
        kind, x = receive()
    if x != secret:
        sys.exit(f"in test {test}, the number was {secret}")
