//! `tester report`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Exit, note};
use crate::analysis::compare::Paired;
use crate::commands::project::Project;
use crate::model::{Filter, Objective, Run};
use crate::output::pages;

/// Write a run, or a comparison of two, as one HTML file with charts and replays
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester report                    the latest run, against HEAD's scores.csv if there is one
  tester report latest             the latest run alone
  tester report old.csv new.csv -o change.html")]
pub struct Args {
    /// A file of results, a stored run, a git revision or REV:path; the baseline, if B follows
    #[arg(value_name = "A")]
    first: Option<String>,
    /// The run to set against A
    #[arg(value_name = "B")]
    second: Option<String>,
    /// How many failures, regressions and worst cases to list, each with its AHC054 replay
    #[arg(long, value_name = "N", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u16).range(..=1000))]
    replays: u16,
    /// The folder of cases [default: in]
    #[arg(long = "in", value_name = "DIR")]
    in_dir: Option<PathBuf>,
    /// The folder of answers, for results that are not in the history [default: out]
    #[arg(long = "out", value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Which way is better, for files that do not say [default: the project's]
    #[arg(long, value_enum, ignore_case = true, requires = "first")]
    objective: Option<Objective>,
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    pages::check_extension(&args.output, &["html"])?;
    let project = Project::open()?;
    let names: Vec<String> = args.first.into_iter().chain(args.second).collect();
    let mut named = project.store.resolve_all(&names, args.objective)?;
    let runs = match named.pop() {
        Some(last) => (named.pop(), last),
        None => default_runs(&project)?,
    };
    let context = project.for_pages(args.in_dir, args.out_dir);
    pages::save(&args.output, &pages::report(&context, runs, args.replays.into())?)?;
    Ok(Exit::Success)
}

/// The pair that `tester compare` would take or, where that shows nothing, the newest results.
fn default_runs(project: &Project) -> Result<(Option<Run>, Run)> {
    let csv = project.csv();
    if project.store.history.runs()?.is_empty() && csv.exists() {
        return Ok((None, project.store.resolve(&csv.to_string_lossy())?));
    }
    let pair = project.store.default_pair().and_then(|(committed, latest)| {
        Paired::new(&committed, &latest, &Filter::default())?;
        ensure!(
            !crate::store::is_copy_of(&committed, &latest),
            "the committed results are its own"
        );
        Ok((Some(committed), latest))
    });
    pair.or_else(|cause| {
        let latest = project.store.latest()?;
        note(format_args!("reporting the latest run alone: {cause:#}"));
        Ok((None, latest))
    })
}
