//! A baseline plays again if the machine has changed and it does not repeat its answers.

use crate::contest;
use crate::folder::Folder;

/// Its cases are long enough to be those of a solver that watches the clock. `speed` stands for the
/// machine, and is no part of it. Each start adds a byte to `starts`.
fn busy_solver(folder: &Folder, score: &str) {
    let notes = folder.path(".tester").display().to_string();
    let work = "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done";
    let start = format!("echo >> '{notes}/starts'; read speed < '{notes}/speed'");
    folder.solve(&format!("{start}; {work}; echo $(({score} + seed % 7))"));
}

/// The verdict, and how many solvers were started for it, once the machine has become faster.
fn after_a_change(baseline: &str, candidate: &str) -> (String, usize) {
    let folder = contest("");
    folder.write(".tester/speed", "1000");
    busy_solver(&folder, baseline);
    folder.ok("tester run --seeds 0-11 --jobs 2 --name base");
    folder.write(".tester/speed", "1500");
    folder.write(".tester/starts", "");
    busy_solver(&folder, candidate);
    let ran = folder.ok("tester run --against base --seeds 0-11 --jobs 1");
    assert_eq!(folder.ok("tester compare base latest").verdict(), ran.verdict());
    (ran.verdict().into(), folder.read(".tester/starts").len())
}

#[test]
fn a_baseline_is_interleaved_unasked_unless_a_few_cases_show_that_it_repeats_its_answers() {
    let (verdict, starts) = after_a_change("speed", "speed - 100");
    assert_eq!(verdict, "worse");
    assert!((24..=27).contains(&starts), "{starts}");
    assert_eq!(after_a_change("1000", "1100"), ("better".into(), 15));
}
