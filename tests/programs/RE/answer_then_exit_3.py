print("answer 1 2")
raise SystemExit(3)
