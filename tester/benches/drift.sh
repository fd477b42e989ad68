#!/usr/bin/env bash
# How often a solver that watches the clock is called different from itself, under a load that comes
# and goes: run after its baseline, and interleaved with it. Needs a C compiler.
#
#   tester/benches/drift.sh target/release/tester [TRIALS]
set -euo pipefail
tester=$(realpath "$1")
trials=${2:-100}
scratch=$(mktemp -d)
loads=()
trap 'kill "${loads[@]}"; rm -rf "$scratch"' EXIT
cd "$scratch"

# It scores the loops that it gets through in as many milliseconds as its argument says.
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
[solver]
run = "./spin 15"
[run]
seeds = "0-29"
END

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

for _ in $(seq "$trials"); do
    "$tester" run >/dev/null 2>&1
    "$tester" run --against latest 2>/dev/null | grep '^Verdict' >>after.txt
    "$tester" run --against latest --interleave 2>/dev/null | grep '^Verdict' >>interleaved.txt
done
for method in after interleaved; do
    echo "$method: $(grep -cv 'Verdict: unclear' $method.txt) of $(wc -l <$method.txt) called different"
done
