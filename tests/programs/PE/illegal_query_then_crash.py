input()
print("compare 1 3", flush=True)
input()
