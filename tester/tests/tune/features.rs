//! `--where`, and settings that differ by a feature.

use crate::contest::{confirmed, contest, edit, tune};

/// `a` suits n = 1 and `b` suits n = 2.
const CROSSED: &str =
    "case $X$n in a1) echo 140 ;; b2) echo 130 ;; a2 | b1) echo 95 ;; *) echo 100 ;; esac";
const A_OR_B: &str = "params.X.choice = ['a', 'b']";

#[test]
fn where_tunes_and_confirms_on_one_kind_of_case() {
    let folder = contest(CROSSED, A_OR_B);
    let found = tune(&folder, "--where n=2 --confirm 15");
    assert_eq!((confirmed(&found), found["confirmation"]["pairs"].as_u64()), ("b", Some(15)));
    for call in folder.read("calls").lines() {
        assert_eq!(call.split(' ').next().unwrap().parse::<u64>().unwrap() % 2, 1, "{call}");
    }
    folder.run("tester tune --where n=1").expect(0, "Confirmed where n=1").expect(0, "X = \"a\"");
    folder.run("tester tune --where n=3").expect_stderr(2, "none of the seeds passes --where");
    folder.run("tester tune --where m=3").expect_stderr(2, "no case has a feature `m`");
}

#[test]
fn where_takes_a_feature_that_only_the_solver_gives() {
    let folder = contest(&format!("echo \"[DATA] size = $n\" >&2\n{CROSSED}"), A_OR_B);
    let found = tune(&folder, "--where size=2");
    assert_eq!((confirmed(&found), found["confirmation"]["pairs"].as_u64()), ("b", Some(12)));
}

#[test]
fn each_band_gets_its_own_setting_once_that_is_confirmed() {
    let folder = contest(CROSSED, A_OR_B);
    let found = tune(&folder, "--seeds 0-39 --confirm 30");
    assert_eq!(found["bands"]["confirmed"], true, "{found:#}");
    for (place, condition, value) in [(0, "n<=1", "a"), (1, "n>1", "b")] {
        let band = &found["bands"]["bands"][place];
        assert_eq!((&band["condition"], &band["setting"]["X"]), (&condition.into(), &value.into()));
    }
    folder.run("tester tune --seeds 0-39").expect(0, "The best setting differs by n, confirmed");
}

#[test]
fn bands_that_fresh_seeds_deny_are_not_offered() {
    // Past the search's seeds, `a` is best on every case.
    let folder = contest(&format!("[ $seed -ge 40 ] && n=1\n{CROSSED}"), A_OR_B);
    edit(&folder, "0-11", "0-39");
    let found = tune(&folder, "--confirm 30");
    assert_eq!(found["bands"]["confirmed"], false, "{found:#}");
    assert_eq!(found["bands"]["bands"].as_array().unwrap().len(), 0);
}

#[test]
fn one_best_setting_is_said_to_be_so() {
    let folder = contest("echo $((100 * n + ${X:-0}))", "params.X.choice = [10, 20]");
    folder.run("tester tune").expect(0, "no sign that the best setting differs by id or n");
}
