// Paste this into AtCoder's custom test, as C++ with no input. Then give the speed that it prints
// to `tester calibrate`.
//
// It anneals a tour at a fixed temperature, and counts its steps in each millisecond of CPU time.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <numeric>
#include <vector>

constexpr int CITIES = 400;
constexpr double TEMPERATURE = 250;
constexpr int STEPS_PER_ROUND = 100000;

static std::uint64_t state = 88172645463325252;

static std::uint32_t random_below(std::uint32_t limit) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 32) * limit >> 32;
}

static double cpu_milliseconds() {
    return 1000.0 * std::clock() / CLOCKS_PER_SEC;
}

int main() {
    std::vector<double> x(CITIES), y(CITIES);
    for (int city = 0; city < CITIES; city++) {
        x[city] = random_below(10000);
        y[city] = random_below(10000);
    }
    std::vector<std::vector<int>> distance(CITIES, std::vector<int>(CITIES));
    for (int from = 0; from < CITIES; from++) {
        for (int to = 0; to < CITIES; to++) {
            distance[from][to] = std::hypot(x[from] - x[to], y[from] - y[to]);
        }
    }
    std::vector<int> tour(CITIES + 1);
    std::iota(tour.begin(), tour.end() - 1, 0);

    auto play_round = [&] {
        for (int step = 0; step < STEPS_PER_ROUND; step++) {
            int first = 1 + random_below(CITIES - 1);
            int last = 1 + random_below(CITIES - 1);
            if (first > last) std::swap(first, last);
            int a = tour[first - 1], b = tour[first], c = tour[last], d = tour[last + 1];
            int rise = distance[a][c] + distance[b][d] - distance[a][b] - distance[c][d];
            double chance = (1 + random_below(1 << 30)) / double(1 << 30);
            if (rise < -TEMPERATURE * std::log(chance)) {
                std::reverse(tour.begin() + first, tour.begin() + last + 1);
            }
        }
    };

    // The first rounds accept more moves, and would count for more on a slow machine.
    for (int round = 0; round < 20; round++) play_round();
    double start = cpu_milliseconds();
    double steps = 0;
    while (cpu_milliseconds() - start < 1000) {
        play_round();
        steps += STEPS_PER_ROUND;
    }
    std::printf("speed = %.0f\n", steps / (cpu_milliseconds() - start));
    // The tour is used, so that no compiler leaves the work out.
    return tour[1] == 0;
}
