print("compare 0 1", flush=True)
for _ in range(10**9):
    pass
