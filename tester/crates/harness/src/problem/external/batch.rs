//! A batch problem: `solver < in > out`, then `vis in out`.

use anyhow::Result;
use treant_core::model::{Limits, Score};
use treant_process::{Child, Ending, Failure, Input, StopReason, files};

use super::judge::Judge;
use super::{AttemptSetup, MAX_ANSWER_MIB};
use crate::problem::Attempt;

pub fn play(setup: &AttemptSetup<'_>) -> Result<Attempt> {
    let case = Input::File(files::open(setup.case)?);
    let solver = Child::spawn(setup.supervisor, setup.solver, case, setup.limits)?;
    let mut ending = solver.collect(MAX_ANSWER_MIB << 20)?;
    let outcome = match ending.failure(setup.limits) {
        _ if super::is_too_long(&ending) => Err(Failure::wrong(super::too_long())),
        Some(failure) => Err(failure),
        None if ending.stop == Some(StopReason::Cancelled) => Err(Failure::wrong("cancelled")),
        None => score(setup, &mut ending)?,
    };
    Ok(Attempt::new(outcome, ending))
}

fn score(setup: &AttemptSetup<'_>, solved: &mut Ending) -> Result<Result<Score, Failure>> {
    files::write(&setup.folder.join(super::ANSWER_FILE), &solved.stdout)?;
    let limits = Limits { time: setup.judge.time, memory_mib: Judge::memory_mib(setup.limits) };
    let mut tries = 0;
    loop {
        let judge = Child::spawn(setup.supervisor, &setup.command, Input::Nothing, limits)?;
        let judged = judge.collect(MAX_ANSWER_MIB << 20)?;
        let ruling = setup.judge.ruling(&judged, limits);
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
