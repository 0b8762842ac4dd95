import sys

print("answer 1 2", flush=True)
sys.stdin.read()
