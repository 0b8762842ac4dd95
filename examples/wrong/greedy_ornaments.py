"""ornaments, batch form: gives each position the best ornament that is left."""

n = int(input())
confidence = [list(map(int, input().split())) for _ in range(n)]
left = list(range(n))
for position in range(n):
    best = max(left, key=lambda ornament: confidence[ornament][position])
    left.remove(best)
    print(best + 1, end=" ")
print()
