import time

input()
for _ in range(2):
    print("compare 1 2", flush=True)
    input()
    time.sleep(0.3)
print("answer 1 2")
