input()
print("compare 1 2", end="", flush=True)
input()
