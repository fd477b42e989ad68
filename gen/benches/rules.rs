//! Micro-benchmarks of the generator, the target and the simulation.

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use treant_gen::generate;
use treant_tools::{Case, replay, target};

/// Each benchmark covers this many cases, so its items are cases and sizes average out.
const CASES: u64 = 100;

fn main() {
    divan::main();
}

fn over_cases<T>(bencher: Bencher, work: impl Fn(&Case) -> T) {
    let cases: Vec<Case> = (0..CASES).map(generate).collect();
    let work_through = || cases.iter().for_each(|case| drop(black_box(work(case))));
    bencher.counter(ItemsCount::new(CASES)).bench_local(work_through);
}

#[divan::bench(items_count = CASES)]
fn generate_case() {
    (0..CASES).for_each(|seed| drop(black_box(generate(seed))));
}

#[divan::bench]
fn write_and_parse_case(bencher: Bencher) {
    over_cases(bencher, |case| Case::parse(case.to_bytes()));
}

#[divan::bench(sample_count = 20)]
fn find_target(bencher: Bencher) {
    over_cases(bencher, target);
}

#[divan::bench]
fn play_with_no_treants(bencher: Bencher) {
    over_cases(bencher, |case| replay(case, b"-1"));
}
