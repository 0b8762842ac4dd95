import sys

sys.stdout.write("compare 1 2\n" * 10_000)
sys.stdout.flush()
replies = [input() for _ in range(10_001)]
print("answer 1 2" if set(replies[1:]) == {"<"} else "answer 2 1")
