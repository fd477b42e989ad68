//! A batch problem: `solver < in > out`, then `vis in out`.

use anyhow::Result;
use treant_core::model::{Limits, Score};
use treant_process::{Child, Ending, Failure, Input, files};

use super::judge::Judge;
use super::{AttemptSetup, MAX_ANSWER_MIB};
use crate::problem::Attempt;
use crate::problem::figures::Figures;

pub fn play(setup: &AttemptSetup<'_>) -> Result<Attempt> {
    let case = Input::File(files::open(setup.case)?);
    let solver = Child::spawn(setup.supervisor, setup.solver, case, setup.limits)?;
    let mut ending = solver.collect(MAX_ANSWER_MIB << 20)?;
    let mut figures = Figures::default();
    let outcome = match ending.failure(setup.limits) {
        _ if super::is_too_long(&ending) => Err(Failure::wrong(super::too_long())),
        Some(failure) => Err(failure),
        None if ending.is_cancelled() => Err(Failure::wrong("cancelled")),
        None => score(setup, &mut ending, &mut figures)?,
    };
    Ok(Attempt::new(outcome, ending).with(&figures))
}

fn score(
    setup: &AttemptSetup<'_>,
    solved: &mut Ending,
    figures: &mut Figures,
) -> Result<Result<Score, Failure>> {
    files::write(&setup.folder.join(super::ANSWER_FILE), &solved.stdout)?;
    let limits = Limits { time: setup.judge.time, memory_mib: Judge::memory_mib(setup.limits) };
    let mut tries = 0;
    loop {
        let judge = Child::spawn(setup.supervisor, &setup.command, Input::Nothing, limits)?;
        let judged = judge.collect(MAX_ANSWER_MIB << 20)?;
        tries += 1;
        *figures = setup.judge.figures(&judged);
        match setup.judge.ruling(&judged, limits) {
            ruling if judged.is_cancelled() => {
                solved.stop = judged.stop;
                return Ok(ruling);
            }
            Err(failure) if super::is_worth_another_try(&failure, tries) => {}
            ruling => return Ok(ruling),
        }
    }
}
