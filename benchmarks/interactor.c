// A testlib-style interactor for the order 1 < 2 < ... < N, which spends next to no time of its own.
#include <stdio.h>

int main(int count, char **arguments) {
    int n, a, b;
    FILE *input = count > 1 ? fopen(arguments[1], "r") : 0;
    if (!input || fscanf(input, "%d", &n) != 1) return 3;
    printf("%d 1000000\n", n);
    while (!fflush(stdout) && scanf(" compare %d %d", &a, &b) == 2) puts(a < b ? "<" : ">");
    if (scanf("%*s") == EOF) return 1;
    for (int place = 1; place <= n; place++)
        if (scanf("%d", &a) != 1 || a != place) return 1;
}
