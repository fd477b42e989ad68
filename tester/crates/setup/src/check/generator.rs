//! Finding how a generator takes its seeds.

use anyhow::{Result, ensure};
use treant_process::interrupt;

use super::testbed::Testbed;
use crate::calls::ToolCalls;

/// Past any fixed list of seeds that a generator has built in.
const FAR: u64 = 12_345;

/// The way that works, and the cases of the testbed's seed and the next. The error is the first
/// way's.
pub fn find(testbed: &Testbed, calls: &ToolCalls) -> Result<(ToolCalls, Vec<String>)> {
    let first_error = match make(testbed, calls) {
        Ok(cases) => return Ok((calls.clone(), cases)),
        Err(error) => error,
    };
    let mut plain = calls.generator.clone().unwrap_or_default();
    plain.retain(|word| !word.contains('{'));
    let with_seed = [&plain[..], &["{seed}".into()]].concat();
    for (words, gen_stdin) in [(&plain, false), (&plain, true), (&with_seed, false)] {
        interrupt::check()?;
        let other = ToolCalls { generator: Some(words.clone()), gen_stdin, ..calls.clone() };
        if other != *calls
            && !plain.is_empty()
            && let Ok(cases) = make(testbed, &other)
        {
            return Ok((other, cases));
        }
    }
    Err(first_error)
}

/// Two cases. Some generators write files of the right names whatever seeds they are given.
fn make(testbed: &Testbed, calls: &ToolCalls) -> Result<Vec<String>> {
    let seed = testbed.seed;
    let far = seed.wrapping_add(FAR);
    let mut cases = testbed.make(calls, &[seed, seed.wrapping_add(1), far])?;
    let far_case = cases.split_off(2);
    ensure!(
        far_case[0] != cases[0],
        "`gen` ignores its seeds: it made the same case for seeds {seed} and {far}"
    );
    ensure!(
        testbed.make(calls, &[far])? == far_case,
        "`gen` ignores its seeds: it made two different cases for seed {far}"
    );
    Ok(cases)
}
