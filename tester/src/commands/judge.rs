//! `tester judge`

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;
use treant_core::model::{Limits, Verdict};
use treant_harness::problem::ahc054::{MAX_CASE_MIB, judge};
use treant_process::{Launch, StopReason, Supervisor, files};
use treant_tools::Case;

use super::{Exit, parse_time_limit, print, reply};
use crate::output::{json, note_verbatim};

/// Judge one AHC054 game, in place of the contest's tester
///
/// Reads the case from standard input, writes the answer to standard output, and ends standard
/// error with `Score = N`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tester judge ./a.out < in/0000.txt > out/0000.txt")]
pub struct Args {
    /// Stop the solver after this long [default: no limit, as in the contest's tester]
    #[arg(long, value_name = "SECS", value_parser = parse_time_limit)]
    time_limit: Option<Duration>,
    /// The solver and its arguments
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    command: Vec<std::ffi::OsString>,
}

pub fn run(mut args: Args) -> Result<Exit> {
    let read_case = || -> Result<Case> {
        Ok(Case::parse(files::decode(files::read_within(std::io::stdin(), MAX_CASE_MIB)?))?)
    };
    let case = read_case().context("the case on standard input")?;
    let program = args.command.remove(0).into();
    let solver = Launch { program, args: args.command, shares_stderr: true, ..Launch::default() };
    let limits = Limits { time: args.time_limit.unwrap_or(Limits::MAX_TIME), ..Limits::CONTEST };
    let (outcome, ending) = judge::play(&case, &solver, limits, &Supervisor::start())?;
    if !json::is_wanted() {
        print(&ending.stdout)?;
    }
    if ending.stop == Some(StopReason::Cancelled) {
        return Ok(Exit::Interrupted);
    }
    let failure = outcome.as_ref().err();
    let value = || {
        json!({
            "score": outcome.as_ref().copied().unwrap_or_default(),
            "verdict": failure.map_or(Verdict::Accepted, |failure| failure.verdict),
            "reason": failure.map(|failure| &failure.reason),
            "answer": String::from_utf8_lossy(&ending.stdout),
        })
    };
    match &outcome {
        Ok(score) => note_verbatim(format!("Score = {score}")),
        Err(failure) => {
            note_verbatim(format!("{}: {}\nScore = 0", failure.verdict, failure.reason))
        }
    }
    if json::is_wanted() {
        reply(&value(), "")?;
    }
    Ok(Exit::Success)
}
