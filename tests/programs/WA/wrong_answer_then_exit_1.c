#include <stdio.h>

int main(void) {
    puts("answer 2 1");
    return 1;
}
