//! A batch problem: `solver < in > out`, then `vis in out`.

use std::fs::File;

use anyhow::Result;
use treant_core::model::{Limits, Score};
use treant_process::{Child, Ending, Failure, Input, StopReason};

use super::judge::Judge;
use super::{MAX_ANSWER_MIB, Trial};
use crate::problem::Attempt;

pub const ANSWER: &str = "out.txt";

pub fn play(trial: &Trial<'_>) -> Result<Attempt> {
    let case = Input::File(File::open(trial.case)?);
    let solver = Child::spawn(trial.supervisor, trial.solver, case, trial.limits)?;
    let mut ending = solver.collect(MAX_ANSWER_MIB << 20)?;
    let outcome = match ending.failure(trial.limits) {
        _ if super::is_too_long(&ending) => Err(Failure::wrong(super::too_long())),
        Some(failure) => Err(failure),
        None if ending.stop == Some(StopReason::Cancelled) => Err(Failure::wrong("cancelled")),
        None => score(trial, &mut ending)?,
    };
    Ok(Attempt::new(outcome, ending))
}

fn score(trial: &Trial<'_>, solved: &mut Ending) -> Result<Result<Score, Failure>> {
    let answer = trial.folder.join(ANSWER);
    super::write(&answer, &solved.stdout)?;
    let launch = trial.judge.launch(trial, Some(&answer));
    let limits = Limits { time: trial.judge.time, memory_mib: Judge::memory_mib(trial.limits) };
    let mut tries = 0;
    loop {
        let judge = Child::spawn(trial.supervisor, &launch, Input::Nothing, limits)?;
        let judged = judge.collect(MAX_ANSWER_MIB << 20)?;
        let ruling = trial.judge.ruling(&judged, limits);
        tries += 1;
        if judged.stop == Some(StopReason::Cancelled) {
            solved.stop = judged.stop;
        } else if ruling.as_ref().is_err_and(|failure| super::is_worth_another_try(failure, tries))
        {
            continue;
        }
        return Ok(ruling);
    }
}
