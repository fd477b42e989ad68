//! The search alone, on noisy gains, with no processes.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use treant_harness::config::tune::Setting;
use treant_tune::search::{Allocation, Allowance, Search, Trial};

const PLANE: &str = "X.real = [0, 1]\nY.real = [0, 1]";

/// The leader, all the trials, and the runs of each round.
fn search(
    space: &str,
    mut allowance: Allowance,
    mut merit: impl FnMut(&Setting) -> f64,
) -> (Setting, Vec<Trial>, Vec<usize>) {
    let space = toml::from_str(space).unwrap();
    let mut trials = vec![Trial::defaults(Setting::new(), &Vec::from_iter(0..40))];
    let mut search = Search::new(&space, &[]);
    let mut rounds = Vec::new();
    loop {
        let round = search.next(&trials, allowance);
        if round.is_empty() {
            return (trials[search.leader(&trials).unwrap()].setting.clone(), trials, rounds);
        }
        rounds.push(round.iter().map(|order| order.seeds.len()).sum());
        for Allocation { trial, setting, seeds } in round {
            if trial == trials.len() {
                trials.push(Trial { setting: setting.clone(), ..Trial::default() });
            }
            allowance.runs -= seeds.len();
            for seed in seeds {
                assert!(trials[trial].merits.insert(seed, merit(&setting)).is_none());
            }
        }
    }
}

fn trials(trials: usize) -> Allowance {
    Allowance { trials, runs: usize::MAX, slots: 1, least_seeds: 1 }
}

fn value(setting: &Setting, name: &str) -> f64 {
    setting[name].parse().unwrap()
}

#[test]
fn it_closes_in_on_the_best_value() {
    let miss = |setting: &Setting| (value(setting, "X") - 70.0).abs();
    let (best, _, _) = search("X.real = [0, 100]", trials(20), |setting| -miss(setting).powi(2));
    // The best of 20 random draws would be this near one time in five.
    assert!(miss(&best) < 0.5, "{best:?}");
}

#[test]
fn a_small_space_is_tried_once_through() {
    let (_, trials, _) = search("X.int = [1, 5]\nY.choice = ['a', 'b', 'c']", trials(30), |_| 0.0);
    assert_eq!(trials.len() - 1, 15);
}

#[test]
fn it_follows_a_valley_across_parameters_within_its_runs() {
    let loss = |setting: &Setting| {
        let (x, y) = (value(setting, "X"), value(setting, "Y"));
        20.0 * (x - y - 0.2).powi(2) + 2.0 * (x + y - 1.2).powi(2)
    };
    let mut losses = Vec::new();
    for repeat in 1..=3 {
        let mut rng = Pcg64::seed_from_u64(repeat);
        let noisy = |at: &Setting| 1.0 - loss(at) + rng.gen_range(-0.5..0.5);
        let (best, _, rounds) = search(PLANE, Allowance { runs: 300, ..trials(usize::MAX) }, noisy);
        assert!((200..=300).contains(&rounds.iter().sum::<usize>()), "{rounds:?}");
        losses.push(loss(&best));
    }
    losses.sort_by(f64::total_cmp);
    // One random setting in 100 loses so little, and one run's noise is seven times as much.
    assert!(losses[1] < 0.04, "{losses:?}");
}

#[test]
fn rounds_are_wide_enough_for_many_cores() {
    let (_, _, rounds) = search(PLANE, Allowance { slots: 24, ..trials(36) }, |at| value(at, "X"));
    assert!(rounds.len() >= 4 && rounds[..4].iter().all(|&runs| runs >= 6 * 24), "{rounds:?}");
}

#[test]
fn it_keeps_off_a_cliff_and_still_finds_the_small_gain_at_its_edge() {
    let space = "X.int = [1, 8]\nY.real = [0, 1]\nZ.real = [0, 1]";
    for repeat in 1..=2 {
        let mut rng = Pcg64::seed_from_u64(repeat);
        let (best, all, _) = search(space, trials(40), |at| {
            let own = if at["X"] == "8" { -0.29 } else { 0.002 * value(at, "X") };
            own - 0.02 * (value(at, "Y") - 0.6).powi(2) + rng.gen_range(-0.005..0.005)
        });
        let fallen = all[1..].iter().filter(|trial| trial.setting["X"] == "8").count();
        assert!(fallen <= 3 && best["X"] == "7", "{fallen} {best:?}");
    }
}
