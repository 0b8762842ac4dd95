// Learns every cell by bisection, then runs the Hungarian method. usage: bisect_cells (keys | ornaments)
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

int learn(bool keys, int i, int j) {
    int low = 1, high = keys ? 99999 : 100;
    for (char reply; low < high;) {
        int middle = (low + high) / 2;
        printf(keys ? "compare %d %d 0.%05d\n" : "compare %d %d %d\n", i + 1, j + 1, middle);
        fflush(stdout);
        if (scanf(" %c", &reply) != 1) exit(1);
        if (reply != '<') low = middle + (reply == '>');
        if (reply != '>') high = middle - (reply == '<');
    }
    return low;
}

int main(int, char **arguments) {
    bool keys = arguments[1][0] == 'k';
    int n;
    if (scanf("%d %*d", &n) != 1) return 1;
    std::vector<std::vector<long double>> cost(n, std::vector<long double>(n));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) cost[i][j] = -logl(keys ? 100000 - learn(keys, i, j) : learn(keys, i, j));

    std::vector<long double> price(n);
    std::vector<int> row_of(n, -1), column_of(n, -1);
    for (int first = 0; first < n; first++) {
        std::vector<long double> distance(n, INFINITY);
        std::vector<int> source(n), reached(n);
        long double start = 0;
        int nearest = -1;
        for (int row = first; row >= 0;) {
            nearest = -1;
            for (int j = 0; j < n; j++) {
                if (reached[j]) continue;
                long double through = start + cost[row][j] + price[j];
                if (through < distance[j]) distance[j] = through, source[j] = row;
                if (nearest < 0 || distance[j] < distance[nearest]) nearest = j;
            }
            reached[nearest] = 1;
            if ((row = row_of[nearest]) >= 0) start = distance[nearest] - cost[row][nearest] - price[nearest];
        }
        for (int j = 0; j < n; j++) price[j] += reached[j] ? distance[nearest] - distance[j] : 0;
        while (nearest >= 0) std::swap(nearest, column_of[row_of[nearest] = source[nearest]]);
    }
    printf("answer");
    for (int index : keys ? column_of : row_of) printf(" %d", index + 1);
    printf("\n");
}
