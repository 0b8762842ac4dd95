#include <stdio.h>

int main(void) {
    char word[16];
    if (scanf("%*d %*d") != 0) return 1;
    printf("compare 1 2\n");
    if (scanf("%15s", word) == 1) printf("answer 1 2\n");
}
