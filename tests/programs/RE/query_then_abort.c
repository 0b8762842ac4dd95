#include <stdio.h>
#include <stdlib.h>

int main(void) {
    puts("compare 1 2");
    fflush(stdout);
    abort();
}
