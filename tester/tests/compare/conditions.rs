//! What a comparison says of two runs that were not made alike.

use serde_json::{Value, json};
use treant_core::analysis::compare::{Qualifier, Withheld};
use treant_core::model::{Clock, Load, Run, RunInfo};

use crate::folder::{Folder, GIVE_UP};
use crate::{compare, csv, run_of};

#[test]
fn another_number_of_jobs_is_named_only_if_it_could_have_mattered() {
    let qualifiers = |score: f64, time_ms: f64| {
        let run = |score: f64, jobs: usize| {
            let mut run: Run = run_of([score; 20]);
            run.results.iter_mut().for_each(|result| result.time_ms = Some(time_ms));
            run.conditions.load = Some(Load { jobs, cores: Some(8), others: Some(0.0) });
            run
        };
        compare(&run(100.0, 16), &run(score, 4)).qualifiers
    };
    assert_eq!(qualifiers(110.0, 1900.0), [Qualifier::Jobs([16, 4])]);
    assert_eq!(qualifiers(100.0, 1900.0), []);
    assert_eq!(qualifiers(110.0, 2.0), []);
}

#[test]
fn a_small_gain_has_no_verdict_if_the_score_follows_the_machines_speed() {
    let withheld = |gain: f64, sensitivity: f64| {
        let mut info = RunInfo::default();
        info.record.sensitivity = Some(sensitivity);
        let stored = Some(treant_core::model::RunEntry { id: "b".into(), info, folder: "".into() });
        let new = Run { stored, ..run_of((0..30).map(|seed| 1000.0 * gain + f64::from(seed % 3))) };
        compare(&run_of([1001.0; 30]), &new).withheld
    };
    assert_eq!([1.02, 0.98].map(|gain| withheld(gain, 1.0)), [Some(Withheld::Wandering); 2]);
    assert_eq!([withheld(1.1, 1.0), withheld(1.005, 0.02)], [None; 2]);
}

#[test]
fn on_the_cpu_clock_busy_neighbours_may_explain_a_loss() {
    let withheld = |score: f64, others: [f64; 2]| {
        let run = |score: f64, others: f64| {
            let mut run: Run = run_of((0..30).map(|seed| score + f64::from(seed % 3)));
            run.conditions.timing.clock = Clock::Cpu;
            run.conditions.load = Some(Load { jobs: 2, cores: Some(2), others: Some(others) });
            run
        };
        compare(&run(1000.0, others[0]), &run(score, others[1])).withheld
    };
    assert_eq!(withheld(1100.0, [1.0, 0.0]), Some(Withheld::Speed));
    assert_eq!(withheld(900.0, [1.0, 1.0]), Some(Withheld::Speed));
    assert_eq!(withheld(1100.0, [0.0, 1.0]), None);
    assert_eq!(withheld(2000.0, [1.0, 1.0]), None);
}

#[test]
fn a_gain_stands_if_the_share_of_the_processor_cannot_have_made_it() {
    // The wall and CPU times of even and odd seeds, for a gain of 10%.
    let withheld = |old: [(f64, f64); 2], new: [(f64, f64); 2], others: f64| {
        let run = |score: f64, times: [(f64, f64); 2]| {
            let mut run: Run = run_of((0..30).map(|seed| score + f64::from(seed % 3)));
            for (result, (wall, cpu)) in run.results.iter_mut().zip(times.iter().cycle()) {
                (result.time_ms, result.cpu_ms) = (Some(*wall), Some(*cpu));
            }
            run.conditions.load = Some(Load { jobs: 2, cores: Some(2), others: Some(others) });
            run
        };
        let [old, new] = [run(1000.0, old), run(1100.0, new)];
        let withheld = compare(&old, &new).withheld;
        assert_eq!(compare(&new, &old).withheld, withheld);
        withheld
    };
    let free = [(41.0, 40.0); 2];
    assert_eq!(withheld([(44.0, 17.0), (42.0, 30.0)], free, 1.0), Some(Withheld::Speed));
    // Fixed work that was held up.
    assert_eq!(withheld([(44.0, 30.0), (90.0, 31.0)], free, 1.0), None);
    // It had 3% more processor time, however much sooner it ended.
    assert_eq!(withheld([(80.0, 39.0); 2], free, 1.0), None);
    // Too short to watch a clock.
    assert_eq!(withheld([(25.0, 3.0); 2], [(12.0, 5.0); 2], 1.0), None);
    // The judge takes 40 ms of each case, and the new solver thinks for longer.
    let (hasty, patient) = ([(240.0, 200.0); 2], [(1840.0, 1800.0); 2]);
    assert_eq!(withheld(hasty, patient, 0.0), None);
    assert_eq!(withheld(hasty, patient, 1.0), Some(Withheld::Speed));
}

/// A file whose scores are about `score`, with the rest of each row.
fn write(folder: &Folder, name: &str, score: u64, rest: &str) {
    let row = |seed| format!("{},{rest}", score * 100 + seed * score % 7);
    folder.write(name, csv("score,time_ms,cpu_ms,solver,judge_hash", 30, row));
}

#[test]
fn a_change_that_speed_could_explain_has_no_verdict_and_a_plain_gain_stands() {
    let folder = Folder::with_solver(GIVE_UP);
    write(&folder, "busy.csv", 100, "1900,1500,aaaa,1a");
    for (score, rest, verdict, withheld) in [
        (110, "1900,1890,bbbb,1a", "unclear", json!("speed")),
        (90, "1900,1100,bbbb,1a", "unclear", json!("speed")),
        (200, "1900,1890,bbbb,1a", "better", Value::Null),
        // It is ahead with less of the processor.
        (110, "1900,1100,bbbb,1a", "better", Value::Null),
        // It does fixed work, and only ended sooner.
        (110, "1510,1500,bbbb,1a", "better", Value::Null),
        (110, "1900,1500,aaaa,1a", "unclear", json!("same_solver")),
    ] {
        write(&folder, "new.csv", score, rest);
        let found = folder.run("tester compare busy.csv new.csv --json").json();
        assert_eq!((&found["verdict"], &found["withheld"]), (&json!(verdict), &withheld), "{rest}");
        assert_eq!(found["warnings"], json!([]));
        let ranked = folder.run("tester compare busy.csv new.csv busy.csv").stdout;
        assert_eq!(ranked.contains("more of the processor"), withheld == "speed", "{ranked}");
    }
}

#[test]
fn the_scores_of_two_judges_are_never_compared_or_ranked() {
    let folder = Folder::with_solver(GIVE_UP);
    write(&folder, "a.csv", 100, "1,1,aaaa,1a");
    write(&folder, "b.csv", 110, "1,1,bbbb,2b");
    write(&folder, "c.csv", 120, "1,1,cccc,1a");
    for runs in ["a.csv b.csv", "a.csv c.csv b.csv"] {
        let ran = folder.run(&format!("tester compare {runs}")).expect_stderr(2, "judge");
        assert_eq!(ran.stdout, "");
    }
    folder.run("tester compare a.csv c.csv").expect(0, "better");
}

#[test]
fn a_runs_own_text_never_reaches_the_terminal_as_control_characters() {
    let folder = Folder::with_solver("printf '\\033[2Jboom\\007' >&2; exit 1");
    for flag in ["", "--json"] {
        let ran = folder.run(&format!("tester run --seeds 0 --env 'A=\x1b[2J\u{9b}' {flag}"));
        let text = ran.expect(1, "boom").stdout;
        assert!(!text.replace('\n', "").contains(char::is_control), "{text:?}");
    }
}

#[test]
fn an_assumed_objective_is_warned_of_until_a_flag_gives_it() {
    let folder = Folder::with_solver(GIVE_UP);
    let settings = "[problem]\nobjective = 'max'\njudge = 'vis'\n[assumed]\nobjective = 'max'\n";
    folder.write("tester.toml", settings);
    folder.write("a.csv", "seed,score\n0,1\n");
    for runs in ["a.csv a.csv", "a.csv a.csv a.csv"] {
        let ran = folder.run(&format!("tester compare {runs}"));
        ran.expect(0, "Warning: the objective `max` is only assumed");
    }
    let ran = folder.run("tester compare a.csv a.csv --objective max").exits(0);
    assert!(!ran.stdout.contains("assumed"));
}
