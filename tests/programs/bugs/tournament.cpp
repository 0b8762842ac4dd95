// Students' bugs on `tournament`. The argument picks one.
#include <cstdio>
#include <cstring>

const char *bug;
bool has(const char *name) { return std::strcmp(bug, name) == 0; }

bool less(int a, int b) {
  std::printf("compare %d %d\n", a, b);
  if (!has("no-flush")) std::fflush(stdout);
  int number = 0;
  if (has("number")) return std::scanf("%d", &number) == 1 && number < 0;
  char reply[2] = "";
  const char *format = has("reads-newline") ? "%c" : has("newline-after-reply") ? " %c\n" : " %c";
  if (std::scanf(format, reply) != 1) return false;
  const char *wanted = "<";
  return has("compares-pointers") ? reply == wanted : reply[0] == '<';
}

int main(int, char **argv) {
  bug = argv[1];
  int n, budget, path[1001];
  if (has("freopen") && !std::freopen("input.txt", "r", stdin)) return 0;
  const char *format = has("budget-unread") ? "%d" : has("newline-after-greeting") ? "%d %d\n" : "%d %d";
  if (std::scanf(format, &n, &budget) < 1) return 1;
  for (int x = 1; x <= n; x++) {
    int k = x - 1;
    for (; k > 0 && less(x, path[k - 1]); k--) path[k] = path[k - 1];
    path[k] = x;
  }
  std::printf("answer");
  for (int k = 0; k < n; k++) std::printf(" %d", path[k]);
  std::printf("\n");
}
