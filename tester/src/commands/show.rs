//! `tester show`

use std::io::IsTerminal;

use anyhow::{Context, Result};
use treant_core::analysis::compare::Comparison;
use treant_core::analysis::summary::Summary;
use treant_core::model::{Filter, Measure, Run};
use treant_harness::project::Project;
use treant_harness::run::summarise;
use treant_harness::store::history::StoredRun;
use treant_harness::store::scores;

use super::compare::MeasureArg;
use super::{Exit, note, print};
use crate::output::document::Format;
use crate::output::{terminal, warn};

/// Print a stored run's summary, or something that was stored with it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester show latest~1
  tester show --csv > trial.csv
  tester show kqzt --answer 412")]
pub struct Args {
    /// A name or id from `tester list`, an id's last four letters, `latest` or `latest~N`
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
    #[command(flatten)]
    measure: MeasureArg,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    let stored = project.store.history.get(&args.run)?;
    if let Some(seed) = args.answer.or(args.stderr) {
        let found = stored.case_files(&[seed])?.pop();
        let is_pruned = found.is_none() && stored.load()?.get(seed).is_some();
        let (_, files) = found.with_context(|| match is_pruned {
            true => stored.pruned("answers"),
            false => format!("run {} has no seed {seed}", stored.id),
        })?;
        print_stored(if args.answer.is_some() { &files.answer } else { &files.stderr })?;
    } else if args.diff {
        print_stored(&stored.diff()?)?;
        if stored.info.record.dirty && stored.info.record.source.is_some() {
            let restore = format!("tester restore {} -o DIR", stored.id);
            note(format_args!("This covers tracked files; `{restore}` gives them all."));
        }
    } else if args.csv {
        let run = stored.load()?;
        let bests = project.store.bests_for_ratios(&[&run])?;
        print(scores::to_csv(&run, |result| bests.ratio(result))?)?;
    } else {
        let summary = summary(&project, &stored, args.measure.measure)?;
        summary.warnings.iter().for_each(warn);
        print(crate::output::summary::render(&summary, Format::json_if(args.json))?)?;
    }
    Ok(Exit::Success)
}

/// The summary, with the verdict against the baseline that it was run with.
fn summary(project: &Project, stored: &StoredRun, measure: Option<Measure>) -> Result<Summary> {
    let run = stored.load()?;
    let baseline = project.store.baseline_of(stored)?;
    let runs: Vec<&Run> = baseline.iter().chain([&run]).collect();
    let scale = project.scale(measure, &runs)?;
    let mut summary = summarise(project, stored, &run, &scale)?;
    // A run that was cut short may share no seed with its baseline.
    summary.comparison = baseline
        .and_then(|baseline| Comparison::new(&baseline, &run, &Filter::default(), &scale).ok());
    Ok(summary)
}

/// A file or a pipe gets every byte. A terminal gets nothing that it would act on.
fn print_stored(bytes: &[u8]) -> Result<()> {
    if !std::io::stdout().is_terminal() {
        return print(bytes);
    }
    let text = String::from_utf8_lossy(bytes);
    let is_active = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    print(console::strip_ansi_codes(&text).replace(is_active, " "))
}
