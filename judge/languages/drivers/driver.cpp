// Comes after a solution that is written as `class Solution`, and speaks the protocol for it.
bool compare(int a, int b) {
    char reply;
    printf("compare %d %d\n", a, b);
    fflush(stdout);
    if (scanf(" %c", &reply) != 1) exit(1);
    return reply == '<';
}

int main() {
    int n;
    if (scanf("%d %*s", &n) != 1) return 1;
    static Solution solution;
    auto path = solution.specialSort(n);
    printf("answer");
    for (int element : path) printf(" %d", element);
    printf("\n");
}
