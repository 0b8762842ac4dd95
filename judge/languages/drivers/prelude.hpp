// Comes before a solution that is written as `class Solution`, which often has no includes of its own.
#if __has_include(<bits/stdc++.h>)
#include <bits/stdc++.h>
#else
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <vector>
#endif
using namespace std;

bool compare(int a, int b);
