//! `tester check`

use anyhow::Result;
use console::Term;
use serde_json::{Value, json};
use treant_harness::config::FILE;
use treant_harness::project::Project;
use treant_setup::CheckReport;

use super::Exit;
use crate::output::document::inert;
use crate::output::{reply, terminal, width};

/// Try the set-up on one case, and say how to mend it
///
/// Builds the contest's programs and the solver, makes a case in a scratch folder, runs it and
/// reads its score. It also says which of AtCoder's flags and rules tester.toml lacks. It stores no
/// run and edits nothing. The exit code is 1 if it does not work.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tester check && tester run")]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    if let Some(surprise) = treant_setup::surprise(&project.root) {
        let failure =
            json!({ "step": "finding the settings", "cause": surprise, "remedy": "tester init" });
        let value = json!({
            "works": false, "result": null, "failure": failure, "edits": [], "omissions": [],
        });
        reply(&value, paragraphs(&format!("The check failed: {surprise}.")))?;
        return Ok(Exit::Failure);
    }
    let report = treant_setup::check(&project)?;
    let CheckReport { edits, gen_fault, success, omissions, .. } = &report;
    let mut text = String::new();
    if let Some(fault) = gen_fault {
        text += &paragraphs(&format!("No way of calling gen worked: {fault}"));
    }
    if !edits.is_empty() {
        let lead = format!("The contest's programs do not work as {FILE} calls them.");
        text += &paragraphs(&format!("{lead} Under [problem]:"));
        // These are to be pasted, so they stay whole.
        text.extend(edits.iter().map(|edit| format!("  {}\n", inert(edit))));
    }
    text.extend(explain_failure(&report).map(|failure| paragraphs(&failure)));
    if let Some(success) = success {
        let lead = if edits.is_empty() { "The set-up works:" } else { "With that," };
        text += &paragraphs(&format!("{lead} {success}."));
    }
    text += &paragraphs(&omissions.join("\n"));
    reply(&to_json(&report), text)?;
    Ok(if works(&report) { Exit::Success } else { Exit::Failure })
}

fn works(report: &CheckReport) -> bool {
    report.edits.is_empty() && report.failure.is_none()
}

pub fn to_json(report: &CheckReport) -> Value {
    json!({
        "works": works(report),
        "result": report.success,
        "failure": report.failure,
        "edits": report.edits,
        "omissions": report.omissions,
    })
}

/// The step that failed, its cause and its remedy.
pub fn explain_failure(report: &CheckReport) -> Option<String> {
    let failed = report.failure.as_ref()?;
    let mut text = format!("The check failed while {}:\n", failed.step);
    text.extend(failed.cause.lines().map(|line| format!("  {line}\n")));
    Some(format!("{text}{}. Then: tester check\n", failed.remedy))
}

/// Each line of `text`, fitted to the terminal.
pub fn paragraphs(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    text.lines().map(|line| hanging(line, indent(line) + 2)).collect()
}

/// A line that goes on below its first `indent` columns. It holds nothing that a terminal would act
/// on, though it has file names and programs' words.
pub fn hanging(line: &str, indent: usize) -> String {
    let plain = line.replace(char::is_control, " ");
    width::wrapped(&plain, width::of(&Term::stdout()), indent) + "\n"
}
