//! `tester show`

use anyhow::{Context, Result};

use super::{Exit, print};
use crate::commands::project::Project;

use super::run::summarise;
use crate::output::document::Format;
use crate::store::scores;

/// Print a stored run's summary, or something that was stored with it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester show latest~1
  tester show --csv > trial.csv
  tester show kqzt --answer 412")]
pub struct Args {
    /// An id from `tester list`, its last four letters, `latest` or `latest~N`
    #[arg(default_value = "latest")]
    run: String,
    /// The summary as JSON
    #[arg(long, group = "part")]
    json: bool,
    /// The results, in the form of scores.csv
    #[arg(long, group = "part")]
    csv: bool,
    /// The uncommitted change that the run was made with, for `git apply`
    #[arg(long, group = "part")]
    diff: bool,
    /// The solver's answer on this seed
    #[arg(long, value_name = "SEED", group = "part")]
    answer: Option<u64>,
    /// The solver's standard error on this seed
    #[arg(long, value_name = "SEED", group = "part")]
    stderr: Option<u64>,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open()?;
    let stored = project.store.history.find(&args.run)?;
    let stored = stored
        .with_context(|| format!("no stored run is called `{}`; see `tester list`", args.run))?;
    if let Some(seed) = args.answer.or(args.stderr) {
        let found = stored.case_files(&[seed])?.pop();
        let (_, files) = found.with_context(|| format!("run {} has no seed {seed}", stored.id))?;
        print(if args.answer.is_some() { files.answer } else { files.stderr })?;
    } else if args.diff {
        print(stored.diff()?)?;
    } else {
        let run = stored.load()?;
        let bests = project.store.bests_for_ratios(&[&run])?;
        if args.csv {
            print(scores::to_csv(&run, |result| bests.ratio(result))?)?;
        } else {
            print(summarise(&project, &stored, &run, &bests)?.render(Format::json_if(args.json))?)?;
        }
    }
    Ok(Exit::Success)
}
