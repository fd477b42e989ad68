// Anneals a tour of 1,000 cities by 2-opt, cooling by the clock. It prints the tour's length.
//
//   anneal NAME MILLISECONDS   NAME seeds the search, and standard input the cities
//   anneal --cost STEPS        how much slower the loop is on this clock than on the C library's own,
//                              if it is read once in STEPS steps
#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <numeric>
#include <string>
#include <vector>

using ClockReader = int (*)(clockid_t, timespec*);

constexpr int CITIES = 1000;
constexpr double HOT = 300, COLD = 5;

static std::uint64_t state;
static float x[CITIES], y[CITIES];
static int tour[CITIES + 1];

static std::uint32_t random_below(std::uint32_t limit) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 32) * limit >> 32;
}

static float distance(int from, int to) {
    float across = x[from] - x[to], down = y[from] - y[to];
    return std::sqrt(across * across + down * down);
}

static double milliseconds(ClockReader read) {
    timespec time;
    read(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec * 1e-6;
}

static void step(double temperature) {
    int first = 1 + random_below(CITIES - 1);
    int last = 1 + random_below(CITIES - 1);
    if (first > last) std::swap(first, last);
    int a = tour[first - 1], b = tour[first], c = tour[last], d = tour[last + 1];
    float rise = distance(a, c) + distance(b, d) - distance(a, b) - distance(c, d);
    if (rise < -temperature * std::log((1 + random_below(1 << 30)) / double(1 << 30))) {
        std::reverse(tour + first, tour + last + 1);
    }
}

// Returns the number of steps.
static long anneal(double budget) {
    constexpr int STRIDE = 100;
    double start = milliseconds(clock_gettime);
    long steps = 0;
    for (double progress; (progress = (milliseconds(clock_gettime) - start) / budget) < 1;) {
        for (int count = 0; count < STRIDE; count++) step(HOT + (COLD - HOT) * progress);
        steps += STRIDE;
    }
    return steps;
}

// The temperature hardly moves, but each step must wait for it as in an annealer.
__attribute__((noinline)) static void play_turn(ClockReader read, int readings, int stride) {
    for (int reading = 0; reading < readings; reading++) {
        double temperature = COLD + milliseconds(read) * 1e-15;
        for (int count = 0; count < stride; count++) step(temperature);
    }
}

// Short turns on the two clocks alternate, so that the machine's drift falls on both.
static void print_cost(int stride) {
    constexpr int TURNS = 1000;
    const int readings = 20000 / (stride + 1);
    auto plain = ClockReader(dlsym(dlopen("libc.so.6", RTLD_LAZY), "clock_gettime"));
    auto nanoseconds_per_reading = [&](ClockReader read) {
        double start = milliseconds(plain);
        play_turn(read, readings, stride);
        return 1e6 * (milliseconds(plain) - start) / readings;
    };
    for (int count = 0; count < 5000000; count++) step(COLD);
    std::vector<double> ratios, periods;
    for (int turn = 0; turn < TURNS; turn++) {
        periods.push_back(nanoseconds_per_reading(plain));
        ratios.push_back(nanoseconds_per_reading(clock_gettime) / periods.back());
    }
    std::sort(ratios.begin(), ratios.end());
    std::sort(periods.begin(), periods.end());
    std::fprintf(stderr, "[DATA] slowdown = %f\n", ratios[TURNS / 2]);
    std::fprintf(stderr, "[DATA] period = %f\n", periods[TURNS / 2]);
}

int main(int count, char** words) {
    if (count != 3 || std::scanf("%lu", &state) != 1) return 2;
    state = (state + 1) * 0x9e3779b97f4a7c15;
    for (int city = 0; city < CITIES; city++) {
        x[city] = random_below(10000);
        y[city] = random_below(10000);
    }
    std::iota(tour, tour + CITIES, 0);
    std::string name = words[1];
    state ^= std::hash<std::string>()(name);
    if (name == "--cost") {
        print_cost(std::atoi(words[2]));
    } else {
        long steps = anneal(std::atof(words[2]));
        std::fprintf(stderr, "[DATA] steps = %ld\n", steps);
    }
    double length = 0;
    for (int place = 0; place < CITIES; place++) length += distance(tour[place], tour[place + 1]);
    std::printf("%.0f\n", length);
}
