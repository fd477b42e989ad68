"""Prints the tables of docs/measurements/clock.md, in about three minutes. Needs g++.

    python3 tester/benches/clock/measure.py target/release/tester [cost] [scales] [load] [alarms]
"""

import contextlib
import csv
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TESTER = Path(sys.argv[1]).resolve()
SOURCE = Path(__file__).resolve().with_name("anneal.cpp")
CORES = len(os.sched_getaffinity(0))
CLOCKS = ["wall", "cpu"]
SECONDS_OF_TRIALS = 60
SETTINGS = """
[problem]
objective = "min"
judge = ["sed", "s/^/Score = /", "{out}"]
[run]
seeds = "0-19"
time_limit = 10
"""


def tester(line: str) -> str:
    return subprocess.run([TESTER, *line.split()], check=True, capture_output=True, text=True).stdout


def means(line: str, *names: str) -> list[float]:
    """Runs the solver, and returns the mean of each of these columns."""
    tester(f"run --csv .tester/last.csv {line}")
    with open(".tester/last.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    return [statistics.mean(float(row[name]) for row in rows) for name in names]


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


@contextlib.contextmanager
def load(programs: int, rests: bool) -> Iterator[None]:
    """Keeps busy programs running. If each rests, it works and rests for up to a second at a time."""
    is_over = threading.Event()

    def come_and_go() -> None:
        while not is_over.is_set():
            spinner = subprocess.Popen(["sh", "-c", "while :; do :; done"])
            is_over.wait(random.random() if rests else None)
            spinner.kill()
            spinner.wait()
            is_over.wait(random.random())

    threads = [threading.Thread(target=come_and_go) for _ in range(programs)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        is_over.set()
        for thread in threads:
            thread.join()


def cost() -> None:
    timings = ["--time-scale 1", "--time-scale 10", "--time-scale 0.1", "--clock cpu"]
    heading("Steps for each reading", "A reading every", *(f"`{flags}`" for flags in timings))
    for stride in [70, 1, 0]:
        solver = f"--seeds 0 --time-limit 600 -- ./anneal --cost {stride}"
        figures = [means(f"{flags} {solver}", "period", "slowdown") for flags in timings]
        row(stride, f"{figures[0][0]:,.0f} ns", *(f"{ratio - 1:+.1%}" for _, ratio in figures))


def scales() -> None:
    heading("Time scale", "Steps", "Against scale 1", "Tour length", "Reported time")
    # Short turns, so that the machine's changes of speed fall on every scale.
    all_scales = [0.1, 1, 10]
    turns = [
        [
            means(f"--seeds 0-1 --time-scale {scale} -- ./anneal a 300", "steps", "score", "time_ms")
            for scale in all_scales
        ]
        for _ in range(8)
    ]
    figures = {
        scale: [statistics.mean(column) for column in zip(*rows)]
        for scale, rows in zip(all_scales, zip(*turns))
    }
    for scale, (steps, length, millis) in figures.items():
        ratio = steps / figures[1][0]
        row(scale, f"{steps / 1e6:.1f}M", f"{ratio:.3f}", f"{length:,.0f}", f"{millis:,.0f} ms")


def steady_load() -> None:
    heading("Clock", "Steps, quiet", "Beside four busy programs for each core", "Change")
    for clock in CLOCKS:
        line = f"--seeds 0-7 --clock {clock} -- ./anneal a 200"
        [quiet] = means(line, "steps")
        with load(4 * CORES, rests=False):
            [busy] = means(line, "steps")
        row(clock, f"{quiet / 1e6:.2f}M", f"{busy / 1e6:.2f}M", f"{busy / quiet - 1:+.1%}")


def trial(clock: str, name: str) -> list[bool]:
    """Sets equal solvers against each other, and says which columns of `alarms` count the trial."""

    def compare(baseline: str) -> Any:
        return json.loads(tester(f"compare {baseline} latest --json"))

    tester(f"run --clock {clock} --name {name} -- ./anneal {name}-old 15")
    tester(f"run --clock {clock} -- ./anneal {name}-new 15")
    stored = compare(name)
    low, high = stored["interval"]
    live = json.loads(
        tester(f"run --clock {clock} --against {name} --json -- ./anneal {name}-next 15")
    )["comparison"]
    is_replayed = live["baseline"]["label"] != stored["baseline"]["label"]
    return [low * high > 0, stored["verdict"] != "unclear", live["verdict"] != "unclear", is_replayed]


def alarms() -> None:
    heading(
        "Clock",
        "Trials",
        "The interval misses 0",
        "`compare` gives a verdict",
        "`run --against` gives one",
        "It plays the baseline again",
    )
    with load(2 * CORES, rests=True):
        for clock in CLOCKS:
            end = time.monotonic() + SECONDS_OF_TRIALS
            numbers = itertools.takewhile(lambda _: time.monotonic() < end, itertools.count())
            trials = [trial(clock, f"{clock}{number}") for number in numbers]
            row(clock, len(trials), *map(sum, zip(*trials)))


def main() -> None:
    parts = {"cost": cost, "scales": scales, "load": steady_load, "alarms": alarms}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run(["g++", "-O2", "-o", "anneal", SOURCE, "-ldl"], check=True)
        Path("tester.toml").write_text(SETTINGS)
        Path("in").mkdir()
        for seed in range(20):
            Path(f"in/{seed:04}.txt").write_text(f"{seed}\n")
        for name in sys.argv[2:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()
