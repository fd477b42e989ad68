//! `tester check`

use std::path::Path;

use anyhow::Result;
use treant_harness::config::FILE;
use treant_harness::project::Project;

use super::init::{self, Calls, Tools};
use super::{Exit, print};
use crate::output::{terminal, warn};

/// Try the set-up on one case, and say how to mend it
///
/// Builds the contest's programs and the solver, makes a case in a scratch folder, runs it and
/// reads its score. It stores no run and edits nothing. The exit code is 1 if it does not work.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tester check && tester run")]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    if let Some(surprise) = init::surprise(&project.root) {
        print(init::plain(&format!("The check failed: {surprise}.\n")))?;
        return Ok(Exit::Failure);
    }
    let problem = project.config.problem.as_ref();
    let tools = match problem.and_then(|problem| problem.tools.as_deref()) {
        Some(folder) => Tools::package(folder),
        None => Tools::at(Path::new("tools")),
    };
    let written = problem.map(Calls::of).unwrap_or_default();
    let rehearsal = init::rehearse(&project, &tools, written.clone())?;
    project.config.doubts().into_iter().for_each(warn);
    rehearsal
        .foreign_case(&project.in_dir())
        .into_iter()
        .chain(rehearsal.judge_doubt)
        .for_each(warn);

    let edits = rehearsal.calls.edits_from(&written);
    let mut text = String::new();
    text.extend(
        rehearsal.gen_fault.map(|fault| format!("No way of calling gen worked: {fault}\n")),
    );
    if !edits.is_empty() {
        text +=
            &format!("The contest's programs do not work as {FILE} calls them. Under [problem]:\n");
        text.extend(edits.iter().map(|edit| format!("  {edit}\n")));
    }
    text.extend(rehearsal.trouble.as_ref().map(|trouble| format!("{trouble}\n")));
    let lead = if edits.is_empty() { "The set-up works:" } else { "With that," };
    text.extend(rehearsal.success.map(|success| format!("{lead} {success}.\n")));
    print(init::plain(&text))?;
    Ok(if edits.is_empty() && rehearsal.trouble.is_none() { Exit::Success } else { Exit::Failure })
}
