#include <stdio.h>

static int descend(int depth) {
    volatile char frame[1000];
    frame[0] = frame[999] = 1;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main(void) {
    if (descend(60000)) puts("answer 1 2");
}
