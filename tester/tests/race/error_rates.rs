//! How often a race or an extended run is wrong, by simulation. The ignored test prints the table of
//! `docs/measurements/error-rates.md`.

use std::f64::consts::PI;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use treant_core::analysis::Scale;
use treant_core::analysis::compare::live::turn;
use treant_core::analysis::compare::race::{Entrant, LiveRace, RaceRule, RaceTable, Standing};
use treant_core::analysis::compare::{Comparison, Conclusion};
use treant_core::model::{CaseResult, Filter, Measure, Run, RunEntry, RunInfo, Score};

const ENTRANTS: usize = 8;
const SEEDS: u64 = 1000;

/// The log ratio of two such results has a standard deviation of 0.1.
fn draw(random: &mut Pcg64Mcg, seed: u64, level: f64) -> CaseResult {
    let radius = (-2.0 * (1.0 - random.r#gen::<f64>()).ln()).sqrt();
    let normal = radius * (2.0 * PI * random.r#gen::<f64>()).cos();
    let score = (1 + seed * 7 % 10) as f64 * level * (0.1 / 2_f64.sqrt() * normal).exp();
    CaseResult { seed, score: Score::Real(score), ..CaseResult::default() }
}

/// Percentages of races, and of the cases that they planned.
#[derive(Debug, Default)]
struct RaceRates {
    /// Won by the first entrant, which has the lead.
    won: f64,
    won_by_any: f64,
    any_behind: f64,
    played: f64,
}

fn races(trials: u32, lead: f64, stops_early: bool) -> RaceRates {
    let random = &mut Pcg64Mcg::seed_from_u64(1);
    let scale = Scale::default();
    let rule = RaceRule { stops_early, ..RaceRule::default() };
    let mut order = Vec::from_iter(0..SEEDS);
    order.sort_by_key(|&seed| turn(seed));
    let share = |happened: bool| f64::from(happened) * 100.0 / f64::from(trials);
    let mut rates = RaceRates::default();
    for _ in 0..trials {
        let mut live = LiveRace::new(&scale, rule, &order, ENTRANTS, 1);
        let mut runs = vec![Run::default(); ENTRANTS];
        for &seed in &order {
            for place in Vec::from_iter(live.remaining()) {
                let result = draw(random, seed, if place == 0 { 1.0 + lead } else { 1.0 });
                if stops_early {
                    live.push(place, &result);
                }
                runs[place].results.push(result);
            }
            if live.is_settled() {
                break;
            }
        }
        let mut entrants = Vec::new();
        for (place, mut run) in runs.into_iter().enumerate() {
            run.results.sort_by_key(|result| result.seed);
            let mut entrant = Entrant::new(place.to_string(), Measure::Geometric, &[run]);
            entrant.left_after = live.left_after(place);
            entrants.push(entrant);
        }
        let table = RaceTable::new(&entrants, &order, &scale, rule, true);
        rates.won += share(table.winner.as_deref() == Some("0"));
        rates.won_by_any += share(table.winner.is_some());
        rates.any_behind += share(table.entrants.iter().any(|it| it.standing == Standing::Behind));
        let played: usize = table.entrants.iter().map(|it| it.cases).sum();
        rates.played += share(true) * played as f64 / (SEEDS as usize * ENTRANTS) as f64;
    }
    rates
}

/// The percentage of pairs of equal solvers that are called different at any of `looks`, each after
/// `step` more seeds. Unless it `is_recorded`, the tester does not know of the earlier looks.
fn alarms(trials: u32, looks: u64, step: u64, is_recorded: bool) -> f64 {
    let random = &mut Pcg64Mcg::seed_from_u64(1);
    let mut trial = || {
        let entry = RunEntry { id: String::new(), info: RunInfo::default(), folder: "".into() };
        let mut baseline = Run::default();
        let mut candidate = Run { stored: Some(entry), ..Run::default() };
        (0..looks).any(|look| {
            for seed in look * step..(look + 1) * step {
                baseline.results.push(draw(random, seed, 1.0));
                candidate.results.push(draw(random, seed, 1.0));
            }
            let found =
                Comparison::new(&baseline, &candidate, &Filter::default(), &Scale::default());
            let record = &mut candidate.stored.as_mut().unwrap().info.record;
            record.extended.extend(is_recorded.then(jiff::Timestamp::now));
            found.unwrap().verdict != Conclusion::Unclear
        })
    };
    (0..trials).filter(|_| trial()).count() as f64 * 100.0 / f64::from(trials)
}

#[test]
fn an_entrant_three_percent_ahead_wins_on_about_a_quarter_of_the_cases() {
    let rates = races(40, 0.03, true);
    assert!(rates.won >= 94.9 && rates.played < 27.0, "{rates:?}");
}

#[test]
fn among_equals_hardly_any_is_called_behind() {
    let rates = races(10, 0.0, true);
    assert!(rates.won_by_any == 0.0 && rates.any_behind < 25.0, "{rates:?}");
}

#[test]
fn extending_until_it_looks_good_adds_few_false_alarms() {
    // 10% is 2.3 standard errors above 5%, in 100 trials. Ten plain looks give about 19%.
    let rate = alarms(100, 10, 10, true);
    assert!(rate <= 10.0, "{rate}");
}

#[test]
#[ignore = "prints a table"]
fn table() {
    for (lead, stops_early) in [(0.03, true), (0.0, true), (0.03, false), (0.0, false)] {
        println!("lead {lead}, stops early {stops_early}: {:.1?}", races(1000, lead, stops_early));
    }
    for (looks, is_recorded) in [(1, true), (10, true), (10, false)] {
        let rate = alarms(4000, looks, 20, is_recorded);
        println!("{looks} looks, 20 seeds apart, recorded {is_recorded}: {rate:.1}%");
    }
}
