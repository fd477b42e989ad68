//! One live game against a solver process.

use anyhow::Result;
use treant_core::model::{Limits, Verdict};
use treant_process::{Child, Ending, Failure, Input, Launch, Reading, Supervisor};
use treant_tools::protocol::{Answer, write_turn};
use treant_tools::{Case, Referee};

use super::MAX_ANSWER_MIB;

/// Plays `case` against `solver`. Returns the score or the failure, and how the process ended.
pub fn play(
    case: &Case,
    solver: &Launch,
    limits: Limits,
    supervisor: &Supervisor,
) -> Result<(Result<u32, Failure>, Ending)> {
    treant_process::allow_stack(limits);
    let mut child = Child::spawn(supervisor, solver, Input::Pipe, limits)?;
    let mut referee = Referee::new(case);
    let answer = converse(&mut child, &mut referee);
    let ending = child.finish()?;
    let outcome = match ending.failure(limits) {
        Some(mut failure) if failure.verdict == Verdict::TimeLimit && answer.is_ok() => {
            failure.reason.push_str(", though its answer was complete");
            Err(failure)
        }
        Some(failure) => Err(failure),
        None => answer,
    };
    Ok((outcome, ending))
}

fn converse(child: &mut Child<'_>, referee: &mut Referee<'_>) -> Result<u32, Failure> {
    let mut message = Vec::new();
    referee.game().forest().write(&mut message);
    let mut answer = Answer::Plant;
    while answer != Answer::GiveUp {
        if answer == Answer::Plant {
            write_turn(&mut message, referee.game().adventurer());
            // Like the contest's tester, read nothing after the arrival.
            if referee.game().is_over() {
                break;
            }
            child.send(&message);
            message.clear();
        }
        let played = match child.read_line((MAX_ANSWER_MIB << 20) as usize) {
            Reading::Line(line) => referee.play_line(line, |_| {}).map_err(Failure::wrong),
            Reading::TooLong => {
                Err(Failure::wrong(format!("the output passed {MAX_ANSWER_MIB} MiB")))
            }
            // A crash can cut a line short, so here the way the process ends has the last word.
            Reading::End(rest) => {
                let played = referee.play_line(rest, |_| {});
                return played.and_then(|_| referee.score()).map_err(Failure::wrong);
            }
        };
        answer = played.inspect_err(|_| child.dismiss())?;
    }
    child.send_last(&message);
    referee.score().map_err(Failure::wrong)
}
