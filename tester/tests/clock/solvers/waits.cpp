// Waits in every way, each time for as many milliseconds as its argument says, and checks that every
// clock agrees. It prints the number of ways.
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <future>
#include <thread>
#include <vector>

using namespace std::chrono;
using Clocks = std::vector<double>;

static volatile sig_atomic_t has_rung;

static double seconds_on(clockid_t clock) {
    timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static Clocks wall_clocks() {
    timeval day;
    gettimeofday(&day, nullptr);
    timespec utc;
    timespec_get(&utc, TIME_UTC);
    return {
        duration<double>(steady_clock::now().time_since_epoch()).count(),
        duration<double>(system_clock::now().time_since_epoch()).count(),
        seconds_on(CLOCK_MONOTONIC_RAW),
        seconds_on(CLOCK_BOOTTIME),
        day.tv_sec + day.tv_usec * 1e-6,
        utc.tv_sec + utc.tv_nsec * 1e-9,
    };
}

static double used_seconds() {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

int main(int, char** words) {
    const milliseconds span(std::atoi(words[1]));
    const double seconds = duration<double>(span).count();
    const timeval as_timeval{span.count() / 1000, span.count() % 1000 * 1000};
    auto work_for = [&](std::function<double()> clock) {
        for (double end = clock() + seconds; clock() < end;) {}
    };
    auto work_until_rung = [] {
        while (!has_rung) {}
        has_rung = 0;
    };
    signal(SIGALRM, [](int) { has_rung = 1; });
    std::vector<std::function<void()>> ways = {
        [&] { work_for([] { return seconds_on(CLOCK_MONOTONIC); }); },
        [&] { work_for([] { return double(std::clock()) / CLOCKS_PER_SEC; }); },
        [&] { work_for(used_seconds); },
        [&] {
            std::thread timer([&] { std::this_thread::sleep_for(span), has_rung = 1; });
            work_until_rung();
            timer.join();
        },
        [&] {
            itimerval setting{{}, as_timeval};
            setitimer(ITIMER_REAL, &setting, nullptr);
            work_until_rung();
        },
        [&] {
            timer_t timer;
            itimerspec setting{{}, {as_timeval.tv_sec, as_timeval.tv_usec * 1000}};
            timer_create(CLOCK_MONOTONIC, nullptr, &timer);
            timer_settime(timer, 0, &setting, nullptr);
            work_until_rung();
        },
        [&] {
            std::mutex mutex;
            std::unique_lock<std::mutex> lock(mutex);
            std::condition_variable().wait_for(lock, span, [] { return false; });
        },
        [&] {
            std::mutex mutex;
            std::unique_lock<std::mutex> lock(mutex);
            auto end = system_clock::now() + span;
            std::condition_variable().wait_until(lock, end, [] { return false; });
        },
        [&] {
            std::promise<void> never;
            never.get_future().wait_for(span);
        },
        [&] { poll(nullptr, 0, span.count()); },
        [&] {
            epoll_event event;
            epoll_wait(epoll_create(1), &event, 1, span.count());
        },
    };
    // A second argument adds those that the CPU clock does not count.
    if (words[2]) {
        ways.push_back([&] { usleep(span.count() * 1000); });
        ways.push_back([&] { alarm(as_timeval.tv_sec), pause(); });
        ways.push_back([&] { work_for([] { return time(nullptr); }), sleep(10); });
        ways.push_back([&] {
            timeval left = as_timeval;
            select(0, nullptr, nullptr, nullptr, &left);
        });
    }
    for (size_t way = 0; way < ways.size(); way++) {
        Clocks before = wall_clocks();
        ways[way]();
        Clocks after = wall_clocks();
        for (size_t clock = 0; clock < after.size(); clock++) {
            if (after[clock] - before[clock] < seconds / 2) {
                std::fprintf(stderr, "way %zu ended early on clock %zu\n", way, clock);
                return 1;
            }
        }
    }
    // A child's clock goes on from its parent's.
    double forked = seconds_on(CLOCK_MONOTONIC);
    if (fork() == 0) _exit(seconds_on(CLOCK_MONOTONIC) < forked);
    int status;
    wait(&status);
    std::printf("%zu\n", ways.size());
    return status != 0;
}
