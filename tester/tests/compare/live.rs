use treant_core::analysis::Scale;
use treant_core::analysis::compare::live::{LiveComparison, turn};
use treant_core::analysis::compare::{Conclusion, Method, StopRule};
use treant_core::model::{CaseResult, Objective, Stop};

use crate::{case, compare, run_of};

/// Against 400 seeds that each scored 100.
fn against_hundreds(objective: Objective) -> LiveComparison {
    let mut baseline = run_of([100.0; 400]);
    baseline.objective = objective;
    baseline.results[0].case_hash = Some("aa".into());
    LiveComparison::against(&Scale::from(objective), &baseline, &Vec::from_iter(0..500))
}

fn verdict(live: &LiveComparison) -> Option<(Conclusion, usize)> {
    live.settled().map(|settled| (settled.verdict, settled.tally.cases))
}

#[test]
fn fast_cases_arriving_first_do_not_bias_it() {
    let mut live = against_hundreds(Objective::Max);
    (0..200).for_each(|half| live.push(&case(2 * half, 200.0)));
    assert_eq!((verdict(&live), &*live.verdict().text), (None, "+100.00% on 1 seed"));
    (0..200).for_each(|half| live.push(&case(2 * half + 1, 50.0)));
    assert_eq!(verdict(&live), None);
    assert!(live.verdict().text.ends_with("on 400 seeds"));
}

#[test]
fn a_verdict_stays_unless_a_new_failure_withdraws_better() {
    for (objective, expected) in
        [(Objective::Max, Conclusion::Better), (Objective::Min, Conclusion::Worse)]
    {
        let mut live = against_hundreds(objective);
        (0..300).for_each(|seed| live.push(&case(seed, if seed < 30 { 200.0 } else { 50.0 })));
        assert_eq!(verdict(&live), Some((expected, 11)));
        live.push(&case(399, 0.0));
        assert_eq!(live.settled().is_some(), expected == Conclusion::Worse);
    }
}

#[test]
fn new_failures_rule_out_better_and_a_run_of_them_is_worse() {
    let mut live = against_hundreds(Objective::Max);
    (0..400).for_each(|seed| live.push(&case(seed, if seed == 2 { 0.0 } else { 200.0 })));
    assert_eq!(verdict(&live), None);
    assert!(live.verdict().text.starts_with("1 new failure, "));
    let mut live = against_hundreds(Objective::Max);
    (0..20).for_each(|seed| live.push(&case(seed, 0.0)));
    assert_eq!(verdict(&live), Some((Conclusion::Worse, 9)));
}

#[test]
fn nothing_settles_on_other_cases() {
    let mut live = against_hundreds(Objective::Max);
    live.push(&CaseResult { case_hash: Some("bb".into()), ..case(0, 200.0) });
    (1..400).for_each(|seed| live.push(&case(seed, 200.0)));
    assert_eq!((verdict(&live), live.verdict().other_case), (None, Some(0)));
}

#[test]
fn a_run_stopped_early_is_compared_as_it_was_while_it_ran() {
    let mut order = Vec::from_iter(0..400);
    order.sort_by_key(|&seed| turn(seed));
    let mut live = LiveComparison::against(&Scale::default(), &run_of([100.0; 400]), &order);
    let mut candidate = run_of((0..400).map(|seed| 120.0 + f64::from(seed * 31 % 70)));
    candidate
        .results
        .retain(|result| order[..60].contains(&result.seed) || result.seed == order[70]);
    candidate.results.iter().for_each(|result| live.push(result));
    candidate.conditions.stopped = Some(Stop { seeds: "0-399".into(), ..Stop::default() });
    let after = compare(&run_of([100.0; 400]), &candidate);
    let settled = live.settled().unwrap();
    assert_eq!((after.verdict, after.change), (settled.verdict, settled.change));
    assert_eq!(after.method, Method::Sequential);
    assert!(after.explanation().unwrap().contains("stopped early, with 339 seeds not run"));
}

#[test]
fn a_steady_loss_gets_an_interval_about_its_own_size() {
    let rule = StopRule { collapse: 0.0, ..StopRule::default() };
    let mut live = against_hundreds(Objective::Max).with_rule(rule);
    (0..11).for_each(|seed| live.push(&case(seed, 90.0)));
    let [low, high] = live.settled().unwrap().change.interval.unwrap();
    assert!(-0.2 < low && high < 0.0, "{low} {high}");
}
