for _ in range(10_000_000):
    print("compare 1 2")
