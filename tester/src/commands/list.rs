//! `tester list`

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use treant_core::model::{Objective, Run, RunEntry};
use treant_harness::project::Project;
use treant_harness::store::scores::PahcerHeading;

use super::compare::MeasureArg;
use super::{Exit, note, print};
use crate::output::document::json;
use crate::output::list::{ListedRun, table};
use crate::output::{terminal, warn};

/// Show the stored runs, and pahcer's, with each one's share of the best scores
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tester list\n  tester list rival.csv old.res --json")]
pub struct Args {
    /// Files of results or git revisions to list below them
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Which way is better, for files that do not say [default: the project's]
    #[arg(long, value_parser = super::values::objective(), ignore_case = true)]
    objective: Option<Objective>,
    #[command(flatten)]
    measure: MeasureArg,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    let store = &project.store;
    let measure = args.measure.measure.or(project.measure()).unwrap_or_default();
    let objective = args.objective.unwrap_or(store.objective);

    let mut runs: Vec<Run> =
        store.pahcer_runs(store.pahcer_objective().unwrap_or(objective)).collect();
    let pahcers = runs.len();
    runs.extend(store.resolve_all(&args.files, args.objective)?);
    let own_measure =
        |run: &RunEntry| args.measure.measure.or(run.info.request.measure).unwrap_or(measure);
    let overviews = store.overviews(objective, &Vec::from_iter(&runs), measure.needs_entrants())?;

    let mut entries = Vec::new();
    let mut judges = HashSet::new();
    for (run, totals) in &overviews.stored {
        entries.push(ListedRun::stored(run, totals, own_measure(run)));
        judges.extend(&run.info.record.judge);
    }
    let mut listed: HashSet<_> = entries.iter().map(|entry| entry.id.clone().into()).collect();
    let mut dated = entries.len();
    for (place, (run, totals)) in runs.iter().zip(&overviews.named).enumerate() {
        let path = fs::canonicalize(&run.label).unwrap_or_else(|_| run.label.clone().into());
        if !listed.insert(path) {
            continue;
        }
        let mut entry = match &run.stored {
            Some(entry) => {
                ListedRun::stored(&store.history.stored(entry.clone()), totals, own_measure(entry))
            }
            None => ListedRun::new(&run.label, totals, measure),
        };
        if let Some(heading) = PahcerHeading::read(Path::new(&run.label)) {
            entry.date = Some(heading.start_time);
            entry.comment = heading.comment.filter(|comment| !comment.is_empty());
        }
        entries.push(entry);
        dated += usize::from(place < pahcers);
    }
    entries[..dated].sort_by_key(|entry| entry.date);

    let doubts = project.doubts(args.measure.measure, &[]);
    doubts.iter().for_each(warn);
    for entry in &mut entries {
        entry.warnings = doubts.iter().map(ToString::to_string).collect();
    }

    if args.json {
        print(json(&entries)?)?;
    } else if entries.is_empty() {
        note("No run is stored in this folder yet; `tester run` makes one.");
    } else {
        print(table(&entries, measure))?;
    }
    if judges.len() > 1 {
        warn(format_args!(
            "these runs had {} different judges; each is measured against the runs of its own",
            judges.len()
        ));
    }
    Ok(Exit::Success)
}
