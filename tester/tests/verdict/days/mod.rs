//! Random days of a competitor's work, on solvers whose true scores are known.
//!
//! `DAYS_VERDICTS` sets how many verdicts are checked, `DAYS_SEED` the first day, and `DAYS_TESTER`
//! the path of another `tester` to try.

mod day;
mod truth;

use std::env;

use self::day::Day;

#[test]
fn no_verdict_of_a_random_day_is_wrong() {
    let number = |name, usual| env::var(name).map_or(usual, |text| text.parse().unwrap());
    let tester = env::var("DAYS_TESTER").unwrap_or("tester".into());
    let (mut verdicts, mut decided, mut faults) = (0, 0, Vec::new());
    let mut seed = number("DAYS_SEED", 0);
    while verdicts < number("DAYS_VERDICTS", 120) {
        let mut day = Day::play(seed, &tester);
        verdicts += day.verdicts;
        decided += day.decided;
        faults.append(&mut day.faults);
        seed += 1;
    }
    let wrong = faults.iter().filter(|fault| fault.is_verdict).count();
    let others = faults.len() - wrong;
    println!(
        "{wrong} wrong of {verdicts} verdicts, {decided} better or worse; {others} other faults"
    );
    faults.iter().take(5).for_each(|fault| println!("\n{}", fault.story));
    assert!(faults.is_empty());
    assert!(decided * 3 > verdicts, "too few verdicts say anything");
}
