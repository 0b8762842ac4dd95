// A right solver for keys or ornaments, unless its first argument names a bug.
// Arguments: BUG keys|ornaments [batch]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

int top = 100, scale = 1;
bool batch;
const char *chosen;

bool has(const char *bug) { return !strcmp(chosen, bug); }

using Row = std::vector<long double>;
using Choice = std::vector<int>;

int read_cell(int i, int j) {
    double value;
    if (batch) return scanf("%lf", &value) == 1 ? lround(value * scale) : 0;
    int low = 1, high = top;
    for (char reply; low < high;) {
        int middle = (low + high) / 2;
        printf("compare %d %d %g\n", i + 1, j + 1, 1.0 * middle / scale);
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
    while (!has("GREEDY")) {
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
    return column;
}

int main(int count, char **arguments) {
    chosen = arguments[1];
    if (!strcmp(arguments[2], "keys")) top = 99999, scale = 100000;
    batch = count > 3;
    for (int n; scanf(batch ? "%d" : "%d %*d", &n) == 1 && n;) {
        std::vector<Row> score(n, Row(n));
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                long double weight = scale == 1 ? read_cell(i, j) : scale - read_cell(i, j);
                score[i][j] = has("SUM") ? weight : logl(weight);
            }
        Choice answer = best(score), column = answer;
        bool by_column = scale == 1;
        if (has("INVERSE")) by_column = !by_column;
        for (int i = 0; i < n && by_column; i++) answer[column[i]] = i;
        if (!batch) printf("answer ");
        for (int index : answer) printf("%d ", index + 1);
        printf("\n");
        if (!batch || has("FIRST_CASE_ONLY")) break;
    }
}
