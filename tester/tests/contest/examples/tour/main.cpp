// Visits the points from left to right.
#include <algorithm>
#include <cstdio>
#include <tuple>
#include <vector>

int main() {
    int count, side;
    if (std::scanf("%d %d", &count, &side) != 2) return 1;
    std::vector<std::tuple<int, int, int>> points;
    for (int x, y; std::scanf("%d %d", &x, &y) == 2;) points.emplace_back(x, y, points.size());
    std::sort(points.begin(), points.end());
    for (auto [x, y, index] : points) std::printf("%d\n", index);
}
