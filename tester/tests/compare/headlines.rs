//! Every place that gives a run's headline gives the same one.

use treant_core::analysis::Scale;
use treant_core::analysis::compare::{Overview, Ranking};
use treant_core::analysis::progress::Monitor;
use treant_core::analysis::summary::Summary;
use treant_core::model::{
    Bests, CaseResult, Measure, Objective, Run, RunEntry, RunInfo, Score, Verdict,
};
use treant_harness::project::Project;
use treant_web::pages::{Report, Subject};

use crate::folder::{Folder, GIVE_UP};

/// `None` is a failure. Only seed 0 has a target, of 20.
fn run(label: &str, objective: Objective, scores: &[Option<i64>]) -> Run {
    let result = |(seed, score): (u64, &Option<i64>)| CaseResult {
        seed,
        score: score.map(Score::from).unwrap_or_default(),
        verdict: if score.is_some() { Verdict::Accepted } else { Verdict::TimeLimit },
        target: (seed == 0).then_some(20.0),
        ..Default::default()
    };
    let results = (0..).zip(scores).map(result).collect();
    Run { label: label.into(), objective, results, ..Default::default() }
}

/// The headline of `own` beside `rival` in each measure, once every place has agreed on it.
fn headlines(objective: Objective, own: &[Option<i64>], rival: &[Option<i64>]) -> [Option<f64>; 4] {
    let runs = [&run("own", objective, own), &run("rival", objective, rival)];
    let [own, rival] = runs;
    let folder = Folder::with_solver(GIVE_UP);
    let project = Project::open(folder.path("."), Default::default()).unwrap();
    let listed = project.store.overviews(objective, &runs, true).unwrap().named;
    let mut info = RunInfo::default();
    info.request.seeds = "0-9".into();
    let entry = RunEntry { id: "own".into(), info, folder: Default::default() };

    Measure::ALL.map(|measure| {
        let scale = project.scale(Some(measure), &runs).unwrap();
        let headline = scale.headline(&own.results);

        let mut before = Bests::new(objective);
        before.add(&rival.results);
        let mut monitor = Monitor::new(9, Scale::new(objective, Some(measure), before), None);
        own.results.iter().for_each(|result| monitor.push(result));
        let ranking = Ranking::new(&[own], &Default::default(), &scale, |_, _| Ok(None)).unwrap();
        for (place, figure) in [
            ("progress", monitor.progress().figure),
            ("list", listed[0].figure(measure)),
            ("compare", Overview::new(own, &scale).figure),
            ("ranking", ranking.ranking[0].ranked_by),
            ("summary", Summary::of(&entry, own, &scale).unwrap().figure),
        ] {
            assert_eq!(figure, headline, "{place} by {measure}");
        }
        let report = Report::new(&Subject::new(None, own, &scale, None), None, 1);
        let title = serde_json::to_value(report).unwrap()["headline"]["title"].to_string();
        if let Some(headline) = headline.filter(|_| own.accepted().next().is_some()) {
            assert!(title.contains(&measure.format(headline)), "{title} by {measure}");
        }
        headline
    })
}

#[track_caller]
fn assert_near(found: [Option<f64>; 4], expected: [f64; 4]) {
    let is_near =
        |(found, expected): (&Option<f64>, f64)| (found.unwrap() - expected).abs() < 1e-12;
    assert!(found.iter().zip(expected).all(is_near), "{found:?} is not {expected:?}");
}

#[test]
fn with_a_failure_a_zero_a_tie_and_only_one_target() {
    let own = [Some(10), Some(0), Some(30), None];
    let rival = [Some(40), Some(5), Some(30), Some(7)];
    let geometric = (0.5_f64 * 0.01 * 1.0).cbrt();
    assert_near(headlines(Objective::Max, &own, &rival), [geometric, 10.0, 1.25 / 4.0, 1.75 / 4.0]);
}

#[test]
fn when_minimising_a_failure_that_nobody_solved_costs_twice_the_runs_worst_score() {
    let own = [Some(10), Some(50), None, None];
    let rival = [Some(40), Some(25), Some(30), None];
    let sum = (10.0 + 50.0 + 60.0 + 100.0) / 4.0;
    assert_near(headlines(Objective::Min, &own, &rival), [1.0, sum, 1.5 / 4.0, 1.5 / 4.0]);
}

#[test]
fn nothing_but_zeros_gives_zero() {
    assert_near(headlines(Objective::Max, &[Some(0); 2], &[Some(5); 2]), [0.0, 0.0, 0.0, 0.5]);
}

#[test]
fn nothing_but_unsolved_cases_gives_no_sum_to_minimise() {
    let scale = Scale::from(Objective::Min).in_measure(Measure::Sum);
    let failed = run("own", Objective::Min, &[None; 2]);
    let mut monitor = Monitor::new(2, scale.clone(), None);
    monitor.push(&failed.results[0]);
    assert_eq!([scale.headline(&failed.results), monitor.progress().figure], [None; 2]);
}
