print("answer 1 2", flush=True)
print("done")
