// tournament: finds each element's place by binary search, which works even without transitivity.
#include <cstdio>
#include <cstdlib>
#include <vector>

bool less(int a, int b) {
    char reply;
    printf("compare %d %d\n", a, b);
    fflush(stdout);
    if (scanf(" %c", &reply) != 1) exit(1);
    return reply == '<';
}

int main() {
    int n, budget;
    if (scanf("%d %d", &n, &budget) != 2) return 1;
    std::vector<int> path;
    for (int x = 1; x <= n; x++) {
        int low = 0, high = path.size();
        while (low < high) {
            int middle = (low + high) / 2;
            if (less(path[middle], x)) low = middle + 1;
            else high = middle;
        }
        path.insert(path.begin() + low, x);
    }
    printf("answer");
    for (int x : path) printf(" %d", x);
    printf("\n");
}
