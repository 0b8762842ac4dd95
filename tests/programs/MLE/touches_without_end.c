#include <stdlib.h>
#include <string.h>

char *volatile kept;

int main(void) {
    for (int mib = 0; mib < 2000; mib++) memset(kept = malloc(1 << 20), 1, 1 << 20);
}
