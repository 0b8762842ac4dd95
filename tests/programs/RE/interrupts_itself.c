#include <signal.h>
#include <stdio.h>

int main(void) {
    raise(SIGINT);
    puts("answer 1 2");
}
