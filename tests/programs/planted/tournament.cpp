// A right tournament solver, unless its argument names a bug. MERGE is right too, by another method.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using Path = std::vector<int>;

const char *chosen = "";

bool has(const char *bug) { return !strcmp(chosen, bug); }

bool less(int a, int b) {
    char reply;
    if (has("FROM_ZERO")) a--, b--;
    printf("compare %d %d\n", a, b);
    if (!has("NO_FLUSH")) fflush(stdout);
    if (scanf(" %c", &reply) != 1) exit(1);
    return reply == '<';
}

void insert(Path &path, int x, int end) {
    int start = 0;
    while (start < end) {
        int middle = has("LINEAR_SCAN") ? start : (start + end) / 2;
        if (less(path[middle], x)) start = middle + 1;
        else end = middle;
    }
    path.insert(path.begin() + start, x);
}

Path merge_insertion(const Path &items) {
    if (items.size() < 2) return items;
    Path greater, lesser_of(1 + *std::max_element(items.begin(), items.end()));
    for (size_t i = 1; i < items.size(); i += 2) {
        int a = items[i - 1], b = items[i];
        if (!less(a, b)) std::swap(a, b);
        greater.push_back(b);
        lesser_of[b] = a;
    }
    Path path = greater = merge_insertion(greater);
    path.insert(path.begin(), lesser_of[greater[0]]);
    int pairs = greater.size(), pending = items.size() - pairs;
    for (int done = 1, last = 3, reach = 3; done < pending; reach = 2 * reach + 1) {
        for (int i = std::min(last, pending) - 1; i >= done; i--) {
            int end = i < pairs ? std::find(path.begin(), path.end(), greater[i]) - path.begin() : path.size();
            if (has("MERGE_SHORTCUT")) end = std::min<int>(reach, path.size());
            insert(path, i < pairs ? lesser_of[greater[i]] : items.back(), end);
        }
        int next = last + 2 * done;
        done = last, last = next;
    }
    return path;
}

int main(int count, char **arguments) {
    if (count > 1) chosen = arguments[1];
    int n;
    if (scanf("%d %*d", &n) != 1) return 1;
    if (has("CRASH_FROM_337") && n >= 337) abort();
    Path path;
    if (has("MERGE") || has("MERGE_SHORTCUT")) {
        for (int x = 1; x <= n; x++) path.push_back(x);
        path = merge_insertion(path);
    } else if (has("BY_WINS")) {
        Path wins(n + 1);
        for (int a = 1; a <= n; path.push_back(a++))
            for (int b = 1; b < a; b++) wins[less(a, b) ? a : b]++;
        std::stable_sort(path.begin(), path.end(), [&](int a, int b) { return wins[a] > wins[b]; });
    } else {
        for (int x = 1; x <= n; x++) insert(path, x, path.size());
    }
    if (has("REVERSED")) std::reverse(path.begin(), path.end());
    printf("answer");
    for (int x : path) printf(" %d", x);
    printf("\n");
}
