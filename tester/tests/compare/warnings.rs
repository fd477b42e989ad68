//! Warnings that two runs were not made alike.

use treant_tester::analysis::Scale;
use treant_tester::analysis::compare::{Caveat, Comparison, Drift};
use treant_tester::model::{Load, Run, RunInfo, StoredRun};

use crate::folder::{Folder, GIVE_UP};
use crate::{csv, run_of};

fn load(jobs: usize, others: f64) -> Option<Load> {
    Some(Load { jobs, cores: Some(8), others: Some(others) })
}

/// The warnings about a run that scores 100 and one that scores `score`, once `edit` has changed them.
fn caveats(score: f64, edit: impl Fn(&mut RunInfo, &mut RunInfo)) -> Vec<Caveat> {
    let mut infos = [RunInfo::default(), RunInfo::default()];
    for info in &mut infos {
        info.record.load = load(4, 0.2);
    }
    let [first, second] = &mut infos;
    edit(first, second);
    let run = |id: &str, score: f64, info: &RunInfo| {
        let stored =
            StoredRun { id: id.into(), info: info.clone(), folder: "".into(), on_damage: drop };
        Run { stored: Some(stored), ..run_of([score; 10]) }
    };
    let [baseline, candidate] = [run("a", 100.0, first), run("b", score, second)];
    Comparison::new(&baseline, &candidate, &Default::default(), &Scale::default()).unwrap().warnings
}

#[test]
fn jobs_and_load_are_warned_of_when_they_could_have_mattered() {
    let drifts = |caveats: Vec<Caveat>| match &caveats[..] {
        [] => Vec::new(),
        [Caveat::Drift(drifts)] => drifts.clone(),
        other => panic!("{other:?}"),
    };
    let busy = |one: &mut RunInfo, _: &mut RunInfo| one.record.load = load(16, 3.0);
    assert_eq!(drifts(caveats(110.0, busy)), [Drift::Jobs(16, 4), Drift::Load(3.0, 0.2)]);
    assert_eq!(drifts(caveats(100.0, busy)), []);
    assert_eq!(drifts(caveats(110.0, |one, _| one.record.load = load(4, 1.0))), []);
    let interleaved = |one: &mut RunInfo, other: &mut RunInfo| {
        busy(one, other);
        other.record.partner = Some("a".into());
    };
    assert_eq!(drifts(caveats(110.0, interleaved)), []);
}

#[test]
fn files_show_a_shortage_of_cpu_one_solver_and_another_judge() {
    let folder = Folder::with_solver(GIVE_UP);
    let write = |name: &str, row: &str| {
        folder.write(name, csv("score,time_ms,cpu_ms,solver,judge_hash", 10, |_| row.into()))
    };
    write("a.csv", "100,1900,1890,aaaa,1a");
    for (row, warning) in [
        ("110,1900,950,bbbb,1a", "each case got: 99% and 50%"),
        (
            "110,1900,1890,aaaa,1a",
            "the same solver, so any difference comes from chance or the machine",
        ),
        ("110,1900,1890,bbbb,2b", "the judges differ"),
    ] {
        write("b.csv", row);
        let warnings = folder.run("tester compare a.csv b.csv --json").json()["warnings"].take();
        assert!(warnings[0].to_string().contains(warning) && warnings[1].is_null(), "{warnings}");
    }
    write("b.csv", "110,900,890,bbbb,1a");
    assert!(
        !folder.run("tester compare a.csv b.csv").expect(0, "better").stdout.contains("Warning")
    );
}

#[test]
fn a_runs_own_text_never_reaches_the_terminal_as_control_characters() {
    let folder = Folder::with_solver("printf '\\033[2Jboom\\007' >&2; exit 1");
    for flag in ["", "--json"] {
        let ran = folder
            .run(&format!("tester run --seeds 0 --env 'A=\x1b[2J\u{9b}' {flag}"))
            .expect(1, "boom");
        assert!(
            !ran.stdout.contains(|letter: char| letter.is_control() && letter != '\n'),
            "{ran:?}"
        );
    }
}

#[test]
fn an_assumed_objective_is_warned_of_until_a_flag_gives_it() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write(
        "tester.toml",
        "[problem]\nobjective = 'max'\njudge = 'vis'\n[assumed]\nobjective = 'max'\n",
    );
    folder.write("a.csv", "seed,score\n0,1\n");
    for runs in ["a.csv a.csv", "a.csv a.csv a.csv"] {
        folder
            .run(&format!("tester compare {runs}"))
            .expect(0, "Warning: the objective `max` is only assumed");
    }
    let ran = folder.run("tester compare a.csv a.csv --objective max").expect(0, "");
    assert!(!ran.stdout.contains("assumed"));
}
