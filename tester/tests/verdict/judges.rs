//! A judge's faults and changes are not the solver's.

use crate::{contest, scoring};

#[test]
fn a_baseline_of_another_judge_is_played_again_or_refused() {
    let folder = contest(&scoring(1000));
    folder.ok("tester run --name old --csv old.csv");
    folder.set_judge("echo \"Score = $((2 * answer))\"");
    folder.solve(&scoring(900));
    assert_eq!(folder.ok("tester run --against old --name new").verdict(), "worse");
    folder.ok("tester run --name plain");
    folder.run("tester compare old plain").expect_stderr(2, "judge");
    folder.run("tester report old plain -o out/page.html").expect_stderr(2, "judge");
    folder.ok("rm -r .tester");
    folder.run("tester run --against old.csv").expect_stderr(2, "another judge");
}

#[test]
fn a_reason_with_an_error_score_is_a_rejection() {
    let folder = contest(&scoring(1000));
    folder.edit("tester.toml", "'max'", "'min'");
    folder.set_judge(
        "[ $answer = bad ] && echo 'Illegal move' && answer=-1; echo \"Score = $answer\"",
    );
    folder.ok("tester run --name legal");
    folder.solve("echo bad");
    let ran = folder.run("tester run --against legal").expect(1, "Illegal move");
    assert!(ran.verdict().starts_with("worse (40 new failures: see `tester try "), "{ran:#?}");
}

#[test]
fn a_judge_is_asked_again_and_one_that_always_crashes_gives_wa() {
    let folder = contest(&scoring(1000));
    folder.set_judge(
        "[ $seed = 3 -a ! -e \"$notes/once\" ] && touch \"$notes/once\" && kill -SEGV $$
        [ $answer = bad ] && kill -SEGV $$; echo \"Score = $answer\"",
    );
    folder.ok("tester run --name sound");
    assert!(folder.path(".tester/once").exists());
    folder.solve("[ $seed = 5 ] && echo bad || echo $((1100 + seed % 7))");
    let ran = folder.run("tester run --against sound").expect(1, "WA");
    assert_eq!(ran.verdict(), "unclear (1 new failure: see `tester try 5`)");
}

#[test]
fn a_killed_judge_leaves_its_cases_out_of_the_verdict_until_they_are_resumed() {
    let folder = contest(&scoring(1000));
    folder
        .set_judge("[ $seed -lt 9 -a -e \"$notes/oom\" ] && kill -9 $$; echo \"Score = $answer\"");
    folder.ok("tester run --name base");
    let whole = folder.read("scores.csv");
    folder.write(".tester/oom", "");
    folder.solve(&scoring(2000));
    let ran = folder.run("tester run --against base").expect(1, "31 paired seeds");
    assert_eq!(ran.verdict(), "better, without 9 seeds on which the judge was killed (0-8)");
    assert_eq!(folder.read("scores.csv"), whole);
    folder.ok("rm .tester/oom");
    assert_eq!(folder.ok("tester run --resume").expect(0, "40 paired seeds").verdict(), "better");
}
