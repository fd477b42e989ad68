//! `tester check`

use anyhow::Result;
use treant_harness::config::FILE;
use treant_harness::project::Project;
use treant_setup::CheckReport;

use super::{Exit, print};
use crate::output::terminal;

/// Try the set-up on one case, and say how to mend it
///
/// Builds the contest's programs and the solver, makes a case in a scratch folder, runs it and
/// reads its score. It stores no run and edits nothing. The exit code is 1 if it does not work.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tester check && tester run")]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    if let Some(surprise) = treant_setup::surprise(&project.root) {
        print_plain(&format!("The check failed: {surprise}.\n"))?;
        return Ok(Exit::Failure);
    }
    let report = treant_setup::check(&project)?;
    let CheckReport { edits, gen_fault, success, failure, .. } = &report;
    let mut text = String::new();
    if let Some(fault) = gen_fault {
        text += &format!("No way of calling gen worked: {fault}\n");
    }
    if !edits.is_empty() {
        text +=
            &format!("The contest's programs do not work as {FILE} calls them. Under [problem]:\n");
        text.extend(edits.iter().map(|edit| format!("  {edit}\n")));
    }
    text.extend(explain_failure(&report));
    if let Some(success) = success {
        let lead = if edits.is_empty() { "The set-up works:" } else { "With that," };
        text += &format!("{lead} {success}.\n");
    }
    print_plain(&text)?;
    Ok(if edits.is_empty() && failure.is_none() { Exit::Success } else { Exit::Failure })
}

/// The step that failed, its cause and its remedy.
pub fn explain_failure(report: &CheckReport) -> Option<String> {
    let failed = report.failure.as_ref()?;
    let mut text = format!("The check failed while {}:\n", failed.step);
    text.extend(failed.cause.lines().map(|line| format!("  {line}\n")));
    Some(format!("{text}{}. Then: tester check\n", failed.remedy))
}

/// Prints nothing that a terminal would act on: `text` holds file names and programs' words.
pub fn print_plain(text: &str) -> Result<()> {
    print(text.replace(|letter: char| letter.is_control() && letter != '\n', " "))
}
