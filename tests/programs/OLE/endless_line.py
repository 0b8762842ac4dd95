for _ in range(10_000_000):
    print("1 " * 100, end="")
