#!/usr/bin/env bash
# What the engines add to a batch, beside a local run with as many jobs. The solver only sleeps, so
# that a small machine can stand for a large one.
#
#   .ci/engines tester/benches/engines.sh target/release/tester
set -euo pipefail
tester=$(realpath "$1")
hosts=(--hosts "a,b" --ssh "ssh -F $TESTER_ENGINES/ssh.conf")
cd "$(mktemp -d "$TESTER_ENGINES/bench.XXXXXX")"
cat >solver <<'END'
#!/bin/sh
sleep "$1"
echo -1
END
chmod +x solver

# seconds ROUNDS ARGS...: the median wall time of `tester run ARGS`.
seconds() {
    local TIMEFORMAT=%2R
    for _ in $(seq "$1"); do
        { time "$tester" run --time-limit 60 --csv out.csv "${@:2}" >/dev/null 2>&1; } 2>&1 || exit
    done | sort -n | sed -n "$((($1 + 1) / 2))p"
}

# batch ROUNDS CASES SECONDS JOBS: one row. Slurm's two nodes have four cores.
batch() {
    local work=(--seeds "0-$(($2 - 1))" -- ./solver "$3") here by_ssh by_slurm=-
    seconds 1 --seeds "0-$(($2 - 1))" -- ./solver 0 >/dev/null
    here=$(seconds "$1" -j "$4" "${work[@]}")
    by_ssh=$(seconds "$1" -j "$(($4 / 2))" "${hosts[@]}" "${work[@]}")
    (($4 != 4)) || by_slurm=$(seconds "$1" --slurm "${work[@]}")
    echo "| $2 × $3 s | $4 | $here | $by_ssh | $by_slurm |"
}

echo "| Cases | Jobs | Local | --hosts | --slurm |"
batch 5 1 0 4
batch 1 64 2 4
batch 1 960 2 64
