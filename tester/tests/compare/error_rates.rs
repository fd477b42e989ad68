//! How often the verdicts are wrong, by simulation. The ignored tests print the tables of
//! `docs/measurements/error-rates.md`.

use rand::Rng;
use rand::seq::SliceRandom;
use treant_core::model::Measure::{self, Geometric};
use treant_core::model::{CaseResult, Objective, Run};
use treant_harness::store::scores;

use crate::real_data;
use crate::simulation::{
    Draw, NOISES, Rates, Test, either, gain_of, normal, skewed, skewed_with_known_collapses,
};

/// 14.5% worse, and losing on about nine cases in ten.
fn plain_loss() -> impl Fn(&mut rand_pcg::Pcg64Mcg) -> (f64, f64) {
    gain_of(-0.145, 0.125)
}

/// 0.3% better, where each side's scores vary by 0.1%.
fn steady_gain() -> impl Fn(&mut rand_pcg::Pcg64Mcg) -> (f64, f64) {
    gain_of(0.003, 0.0014)
}

fn with_targets(measure: Measure, seeds: usize) -> Test {
    Test { has_targets: true, ..Test::stopping(measure, seeds) }
}

fn tolerating(measure: Measure, seeds: usize) -> Test {
    Test { tolerance: Some(0.02), ..with_targets(measure, seeds) }
}

#[test]
fn two_runs_of_one_solver_are_seldom_called_different() {
    for (name, noise) in NOISES {
        // 7.5% is 2.3 standard errors above 5%, in 400 trials.
        for test in
            [Test::fixed(Geometric, 10), Test::fixed(Geometric, 30), Test::stopping(Geometric, 300)]
        {
            let rates = test.rates(400, &|random| (noise(random), noise(random)));
            assert!(rates.alarms() <= 7.5, "{name}, {test:?}: {rates:?}");
        }
    }
}

#[test]
fn nor_are_they_in_the_contests_measures() {
    let (_, failures) = NOISES[5];
    for &measure in &Measure::ALL[1..] {
        // 8.5% is 2.3 standard errors above 5%, in 200 trials.
        for test in [Test::fixed(measure, 15), Test::stopping(measure, 150)] {
            let rates = test.rates(200, &|random| (failures(random), failures(random)));
            assert!(rates.alarms() <= 8.5, "{test:?}: {rates:?}");
        }
    }
}

#[test]
fn rare_losses_that_cancel_small_gains_seldom_stop_a_run_in_a_problem_that_has_shown_some() {
    let rates = with_targets(Geometric, 300).rates(400, &skewed_with_known_collapses);
    assert!(rates.alarms() <= 7.5, "{rates:?}");
}

#[test]
fn a_real_gain_is_found_and_saves_seeds() {
    let draw: Draw = &|random| (1.0, (0.1 + 0.3 * normal(random)).exp());
    assert!(Test::fixed(Geometric, 150).rates(50, draw).better > 90.0);
    let rates = Test::stopping(Geometric, 1000).rates(50, draw);
    assert!(rates.better > 99.0 && rates.seeds < 150.0, "{rates:?}");
}

#[test]
fn a_plain_loss_settles_within_25_seeds_and_a_steady_gain_within_40() {
    let loss = with_targets(Geometric, 25).rates(200, &plain_loss());
    let gain = with_targets(Geometric, 40).rates(200, &steady_gain());
    assert!(loss.worse > 90.0 && gain.better > 99.0, "{loss:?} {gain:?}");
}

#[test]
fn a_tolerance_ends_a_run_with_no_change_and_spares_a_real_gain() {
    let same = tolerating(Geometric, 1000).rates(60, &gain_of(0.0, 0.1));
    assert!(same.dismissed > 90.0 && same.seeds < 400.0, "{same:?}");
    let gain = tolerating(Geometric, 600).rates(100, &gain_of(0.02, 0.1));
    assert!(gain.dismissed <= 5.0, "{gain:?}");
    let ties = tolerating(Geometric, 1000).rates(1, &|_| (1.0, 1.0));
    assert_eq!((ties.dismissed, ties.seeds), (100.0, 100.0));
}

#[test]
#[ignore = "prints a table"]
fn table_of_false_alarms() {
    let row = |name: &str, measure: Measure, has_targets: bool, draw: Draw| {
        let (trials, most) = if measure == Geometric { (4000, 3000) } else { (1000, 1000) };
        let fixed = [10, 30, 100].map(|seeds| Test::fixed(measure, seeds));
        let tests =
            fixed.into_iter().chain([Test { has_targets, ..Test::stopping(measure, most) }]);
        let cells: String =
            tests.map(|test| format!(" {:.1}% |", test.rates(trials, draw).alarms())).collect();
        println!("| {measure} | {name} |{cells}");
    };
    for measure in Measure::ALL {
        for (name, noise) in NOISES {
            row(name, measure, false, &|random| (noise(random), noise(random)));
        }
    }
    row("skewed, collapses known", Geometric, true, &skewed_with_known_collapses);
    row("skewed, none known", Geometric, false, &skewed);
}

#[test]
#[ignore = "prints a table"]
fn table_of_seeds_saved() {
    let row = |name: &str, test: Test, share: fn(&Rates) -> f64, draw: Draw| {
        let rates = Measure::ALL.map(|measure| Test { measure, ..test }.rates(500, draw));
        let cells = rates.map(|rates| format!(" {:.0} ({:.1}%) |", rates.seeds, share(&rates)));
        println!("| {name} | {} |{}", test.seeds, cells.concat());
    };
    let stopping = |seeds| with_targets(Geometric, seeds);
    let better = |rates: &Rates| rates.better;
    for (gain, seeds) in [(1, 3000), (2, 3000), (5, 3000), (10, 1000), (50, 300)] {
        row(&format!("+{gain}%"), stopping(seeds), better, &gain_of(f64::from(gain) / 100.0, 0.3));
    }
    row("plain loss", stopping(25), |rates| rates.worse, &plain_loss());
    row("steady gain", stopping(40), better, &steady_gain());

    let test = tolerating(Geometric, 1500);
    let dismissed = |rates: &Rates| rates.dismissed;
    row("no change", test, dismissed, &gain_of(0.0, 0.1));
    row("+2%", test, dismissed, &gain_of(0.02, 0.1));
    row("+50% on one case in 20", test, dismissed, &|random| (1.0, either(random, 0.05, 1.5, 1.0)));
}

/// Replays each two of the files in `$SCORES`, in random orders. Swapping each seed's two scores at
/// random leaves the real tails and ties, and no true difference.
#[test]
#[ignore = "prints a table"]
fn table_of_real_scores() {
    let Some(folder) = std::env::var_os("SCORES").map(Into::into).or_else(|| real_data("peers"))
    else {
        return;
    };
    let read = |entry: std::fs::DirEntry| scores::read(&entry.path(), Objective::Max).unwrap();
    let mut runs: Vec<Run> = folder.read_dir().unwrap().flatten().map(read).collect();
    runs.sort_by(|a, b| a.label.cmp(&b.label));
    for (place, baseline) in runs.iter().enumerate() {
        for candidate in &runs[place + 1..] {
            let paired = |one: &CaseResult| {
                let other = candidate.get(one.seed)?;
                Some(([one.score.value(), other.score.value()], one.target.or(other.target)))
            };
            let mut pairs: Vec<_> = baseline.results.iter().filter_map(paired).collect();
            let seeds = pairs.len();
            let mut replay = |test: Test, trials, swap_chance| {
                Rates::of(trials, |random| {
                    pairs.shuffle(random);
                    test.judge(pairs.iter().map(|&([one, other], target)| {
                        (
                            if random.gen_bool(swap_chance) { [other, one] } else { [one, other] },
                            target,
                        )
                    }))
                })
            };
            let whole = replay(Test::fixed(Geometric, seeds), 1, 0.0);
            let real = replay(Test::stopping(Geometric, seeds), 500, 0.0);
            let swapped = replay(Test::stopping(Geometric, seeds), 500, 0.5).alarms();
            let names = [&baseline.label, &candidate.label];
            println!("{names:?}: {whole:.0?}; {real:.1?}; false alarms {swapped:.1}%");
        }
    }
}
