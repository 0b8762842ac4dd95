// A right solver for KEYS or ORNAMENTS, in the form that BATCH says, until a macro turns one bug on.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifdef KEYS
const int TOP = 99999, SCALE = 100000;
#else
const int TOP = 100, SCALE = 1;
#endif

using Row = std::vector<long double>;
using Choice = std::vector<int>;

int read_cell(int i, int j) {
    double value;
    if (BATCH) return scanf("%lf", &value) == 1 ? lround(value * SCALE) : 0;
    int low = 1, high = TOP;
    for (char reply; low < high;) {
        int middle = (low + high) / 2;
        printf("compare %d %d %g\n", i + 1, j + 1, 1.0 * middle / SCALE);
        fflush(stdout);
        if (scanf(" %c", &reply) != 1) exit(1);
        if (reply == '>') low = middle + 1;
        else high = middle;
    }
    return low;
}

// Starts from the greedy choice, and passes columns round a cycle of rows for as long as that gains.
Choice best(const std::vector<Row> &score) {
    int n = score.size();
    Choice column;
    for (int j = 0; j < n; j++) column.push_back(j);
    for (int i = 0; i < n; i++)
        std::iter_swap(column.begin() + i, std::max_element(column.begin() + i, column.end(), [&](int a, int b) {
            return score[i][a] < score[i][b];
        }));
#ifndef GREEDY
    for (;;) {
        Row gain(n);
        Choice taker(n);
        int raised = -1;
        for (int round = 0; round < n && (!round || raised >= 0); round++) {
            raised = -1;
            for (int i = 0; i < n; i++)
                for (int k = 0; k < n; k++) {
                    long double through = gain[i] + score[i][column[k]] - score[i][column[i]];
                    if (through > gain[k] + 1e-13) gain[k] = through, taker[k] = i, raised = k;
                }
        }
        if (raised < 0) break;
        for (int step = 0; step < n; step++) raised = taker[raised];
        Choice before = column;
        int k = raised;
        do column[taker[k]] = before[k], k = taker[k];
        while (k != raised);
    }
#endif
    return column;
}

int main() {
    for (int n; scanf(BATCH ? "%d" : "%d %*d", &n) == 1 && n;) {
        std::vector<Row> score(n, Row(n));
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                long double weight = SCALE == 1 ? read_cell(i, j) : SCALE - read_cell(i, j);
#ifndef SUM
                weight = logl(weight);
#endif
                score[i][j] = weight;
            }
        Choice answer = best(score), column = answer;
        bool by_column = SCALE == 1;
#ifdef INVERSE
        by_column = !by_column;
#endif
        for (int i = 0; i < n && by_column; i++) answer[column[i]] = i;
        if (!BATCH) printf("answer ");
        for (int index : answer) printf("%d ", index + 1);
        printf("\n");
#ifdef FIRST_CASE_ONLY
        break;
#endif
        if (!BATCH) break;
    }
}
