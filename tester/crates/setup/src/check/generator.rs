//! Finding how a generator takes its seeds.

use anyhow::{Result, ensure};
use treant_process::interrupt;

use super::stage::Stage;
use crate::calls::Calls;

/// Past any fixed list of seeds that a generator has built in.
const FAR: u64 = 12_345;

/// The way that works, and the cases of the stage's seed and the next. The error is the first way's.
pub fn find(stage: &Stage, calls: &Calls, generator: &[String]) -> Result<(Calls, Vec<String>)> {
    let first_error = match make(stage, calls) {
        Ok(cases) => return Ok((calls.clone(), cases)),
        Err(error) => error,
    };
    let plain: Vec<String> = generator.iter().filter(|word| !word.contains('{')).cloned().collect();
    let with_seed = [&plain[..], &["{seed}".into()]].concat();
    for (words, gen_stdin) in [(&plain, false), (&plain, true), (&with_seed, false)] {
        interrupt::check()?;
        let other = Calls { generator: Some(words.clone()), gen_stdin, ..calls.clone() };
        if other != *calls
            && !plain.is_empty()
            && let Ok(cases) = make(stage, &other)
        {
            return Ok((other, cases));
        }
    }
    Err(first_error)
}

/// Two cases. Some generators write files of the right names whatever seeds they are given.
fn make(stage: &Stage, calls: &Calls) -> Result<Vec<String>> {
    let far = stage.seed.wrapping_add(FAR);
    let mut cases = stage.make(calls, &[stage.seed, stage.seed.wrapping_add(1), far])?;
    let far_case = cases.split_off(2);
    ensure!(
        far_case[0] != cases[0],
        "`gen` ignores its seeds: it made the same case for seeds {} and {far}",
        stage.seed
    );
    ensure!(
        stage.make(calls, &[far])? == far_case,
        "`gen` ignores its seeds: it made two different cases for seed {far}"
    );
    Ok(cases)
}
