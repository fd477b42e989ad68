#!/usr/bin/env bash
# How often `tester run --against`, with no flag, calls a solver that watches the clock different from
# an equal one, and how many solvers it starts: on a quiet machine, and under a load that comes and
# goes. Needs a C compiler.
#
#   tester/benches/drift.sh target/release/tester [TRIALS]
set -euo pipefail
tester=$(realpath "$1")
trials=${2:-100}
scratch=$(mktemp -d)
loads=()
trap '((${#loads[@]} == 0)) || kill "${loads[@]}"; rm -rf "$scratch"' EXIT
cd "$scratch"

# It scores the loops that it gets through in as many milliseconds as its last argument says.
# A solver has a name before that, so that the tester cannot know the two for one.
cat >spin.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec * 1e-6;
}
int main(int count, char **words) {
    long loops = 1;
    if (count > 2) fputc('.', fopen(getenv("TESTER_STARTS"), "a"));
    for (double end = now() + atof(words[count - 1]); now() < end;) loops++;
    printf("%ld\n", loops);
}
END
cc -O1 -o spin spin.c
mkdir in
for seed in {0..29}; do echo "$seed" >"in/$(printf %04d "$seed").txt"; done
cat >tester.toml <<'END'
[problem]
objective = "max"
judge = ["sed", "s/^/Score = /", "{out}"]
[run]
seeds = "0-29"
END

export TESTER_STARTS=$scratch/.tester/starts

# The second solver of each pair runs for `time` milliseconds.
measure() {
    local machine=$1 time=$2 different=0 starts=0 verdict
    for _ in $(seq "$trials"); do
        "$tester" run -- ./spin old 15 >/dev/null 2>&1
        : >"$TESTER_STARTS"
        verdict=$("$tester" run --against latest -- ./spin new "$time" 2>/dev/null | grep '^Verdict')
        [[ $verdict == 'Verdict: unclear'* ]] || different=$((different + 1))
        starts=$((starts + $(wc -c <"$TESTER_STARTS")))
    done
    echo "$machine, 15 ms against $time: $different of $trials called different," \
        "$((starts * 100 / (trials * 30) - 100))% more solver runs"
}

measure quiet 15
measure quiet 18

# For each core, one program that works and rests for up to a second at a time.
come_and_go() {
    while :; do
        ./spin $((RANDOM % 1000)) >/dev/null
        sleep "0.$((RANDOM % 10))"
    done
}
for _ in $(seq "$(getconf _NPROCESSORS_ONLN)"); do
    come_and_go &
    loads+=($!)
done
measure busy 15
