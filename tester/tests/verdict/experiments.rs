//! A run under other conditions never passes for one under the project's own.

use crate::{contest, scoring};

#[test]
fn an_experiment_leaves_the_projects_scores_alone() {
    let folder = contest("echo $((1000 + ${LEVER:-0} + seed))");
    folder.ok("tester run");
    let own = folder.read("scores.csv");
    (0..40).for_each(|seed| folder.write(&format!("big/{seed:04}.txt"), "500\n"));
    for (line, what) in [
        ("tester run -e LEVER=5", "variables"),
        ("env LEVER=5 tester run", "variables"),
        ("tester run --time-limit 600", "limits"),
        ("tester run --memory-limit 4096", "limits"),
        ("tester run --in big", "cases"),
    ] {
        folder.run(line).expect_stderr(0, &format!("left alone: this run had other {what}"));
        assert_eq!(folder.read("scores.csv"), own, "{line}");
    }
    folder.commit();
    folder.run("tester run --rev HEAD -e LEVER=5").expect_stderr(0, "left alone");
    folder.edit("tester.toml", "time_limit = 60", "time_limit = 70");
    folder.ok("tester run");
    assert_ne!(folder.read("scores.csv"), own);
}

#[test]
fn more_time_is_in_the_verdict_line_for_runs_files_and_revisions() {
    let folder = contest(&scoring(1000));
    folder.ok("tester run --name short");
    folder.commit();
    folder.solve(&scoring(1100));
    let expected = "better, with 10× the time limit, 600 s against 60 s";
    let line = "tester run --against HEAD --time-limit 600 --csv out/long.csv";
    assert_eq!(folder.ok(line).verdict(), expected);
    assert_eq!(folder.ok("tester compare short latest").verdict(), expected);
    folder.ok("rm -r .tester");
    for baseline in ["HEAD", "scores.csv"] {
        let compared = folder.ok(&format!("tester compare {baseline} out/long.csv"));
        assert_eq!(compared.verdict(), expected);
    }
}

#[test]
fn a_run_with_more_time_is_in_no_other_runs_best_scores_or_ranks() {
    let folder = contest(&scoring(1000));
    folder.ok("tester run --name usual");
    folder.solve(&scoring(2000));
    folder.ok("tester run --time-limit 600");
    for measure in ["geometric", "relative", "rank"] {
        let list = folder.ok(&format!("tester list --json --measure {measure}")).json();
        assert_eq!(list[0]["figure"], 1.0, "{measure}");
    }
    folder.ok("tester run --time-limit 30");
    let figure = folder.ok("tester show usual --json").json()["figure"].as_f64().unwrap();
    assert!((figure - 0.5).abs() < 0.01, "{figure}");
}

#[test]
fn finishing_an_earlier_solvers_run_leaves_a_later_ones_scores_alone() {
    let folder = contest(&scoring(1000));
    folder
        .set_judge("[ $seed = 5 -a ! -e \"$notes/well\" ] && kill -9 $$; echo \"Score = $answer\"");
    folder.run("tester run --name cut").exits(1);
    folder.write(".tester/well", "");
    folder.solve(&scoring(2000));
    folder.ok("tester run");
    folder.run("tester run --resume --again cut").expect_stderr(0, "left alone");
    assert_eq!(folder.column("scores.csv", "score")[0], "2000");
}
