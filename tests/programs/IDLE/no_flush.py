import sys

sys.stdin.readline()
print("compare 1 2")
sys.stdin.readline()
print("answer 1 2")
