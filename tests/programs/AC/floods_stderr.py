import sys

input()
for _ in range(10):
    sys.stderr.write("x" * 1_000_000)
    print("compare 1 2", flush=True)
    input()
print("answer 1 2")
