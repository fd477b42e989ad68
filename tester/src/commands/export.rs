//! `tester export`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use treant_core::analysis::compare::have_other_judges;
use treant_core::analysis::standings::sheet_of;
use treant_core::model::{Objective, Run};
use treant_core::text::count;
use treant_harness::project::Project;
use treant_harness::store::standings;

use super::Exit;
use super::compare::MeasureArg;
use crate::output::{note, terminal, warn};

/// The most runs that are exported when none is named.
const NEWEST: usize = 200;

/// Write runs in the format of AtCoder's standings viewer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester export --standings board/
  tester export --standings board/ latest~1 latest rival.csv --measure rank")]
pub struct Args {
    /// The folder for input.csv and result.csv
    #[arg(long = "standings", value_name = "DIR")]
    folder: PathBuf,
    /// Files of results, stored runs or git revisions [default: the newest 200 stored runs]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    #[command(flatten)]
    measure: MeasureArg,
    /// Which way is better, for files that do not say [default: the project's]
    #[arg(long, value_parser = super::values::objective(), ignore_case = true)]
    objective: Option<Objective>,
    /// Replace files in DIR that are not an earlier export
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    let folder = args.folder.display();
    ensure!(
        args.force || !standings::is_foreign(&args.folder),
        "{folder} holds standings that are not an earlier export; name another folder, or replace \
         them with --force"
    );
    let mut names = args.runs;
    let takes_all = names.is_empty();
    if takes_all {
        let stored = project.store.history.runs()?;
        names.extend(stored.iter().rev().take(NEWEST).rev().map(|run| run.id.clone()));
    }
    let runs = project.store.resolve_all(&names, args.objective)?;
    let mut runs: Vec<&Run> = runs.iter().filter(|run| !run.results.is_empty()).collect();
    ensure!(!runs.is_empty(), "there are no results to export; `tester run` makes some");
    if takes_all {
        let all = runs.len();
        let latest = runs[all - 1];
        runs.retain(|run| !have_other_judges(latest, run));
        let has_usual_time =
            |run: &&Run| run.conditions.time_limit <= project.store.usual.time_limit;
        if runs.iter().any(has_usual_time) {
            runs.retain(has_usual_time);
        }
        if runs.len() < all {
            let left_out = count(all - runs.len(), "run");
            note(format_args!("Left out: {left_out} with another judge or more time."));
        }
    }
    project.doubts(args.measure.measure, &runs).iter().for_each(warn);
    let sheet = sheet_of(&runs, args.measure.measure.or(project.measure()).unwrap_or_default())?;
    standings::write(&args.folder, &sheet)?;

    let partial = runs.iter().filter(|run| run.results.len() < sheet.cases.len()).count();
    if partial > 0 {
        let partial = count(partial, "run");
        warn(format_args!("seeds are missing from {partial}; the format shows them as failures"));
    }
    if sheet.measure.lower_is_better(sheet.objective) {
        warn("the format has no sum that is minimised, so the runs are ranked by relative score");
    }
    let (runs, cases) = (count(runs.len(), "run"), count(sheet.cases.len(), "case"));
    note(format_args!("Wrote {runs} on {cases} to {folder}, ranked by {}.", sheet.kind()));
    Ok(Exit::Success)
}
