#include <time.h>

int main(void) {
    while (clock() < 20 * CLOCKS_PER_SEC) {}
}
