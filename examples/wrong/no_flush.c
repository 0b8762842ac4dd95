// tournament: its first query stays in stdio's buffer, so both sides wait.
#include <stdio.h>

int main(void) {
    int n, budget, path[10000];
    if (scanf("%d %d", &n, &budget) != 2) return 1;
    for (int x = 1; x <= n; x++) {
        int place = x - 1;
        for (char reply; place > 0; place--) {
            printf("compare %d %d\n", path[place - 1], x);
            if (scanf(" %c", &reply) != 1 || reply == '<') break;
            path[place] = path[place - 1];
        }
        path[place] = x;
    }
    printf("answer");
    for (int place = 0; place < n; place++) printf(" %d", path[place]);
    printf("\n");
}
