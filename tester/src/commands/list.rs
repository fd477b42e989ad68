//! `tester list`

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{Exit, note, print};
use crate::analysis::compare::Overview;
use crate::commands::project::Project;
use crate::model::{Bests, Objective, Run};
use crate::output::document::json;
use crate::output::list::{Entry, table};
use crate::store::scores::PahcerHeading;
use crate::util::text::quote;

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
    #[arg(long, value_enum, ignore_case = true)]
    objective: Option<Objective>,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open()?;
    let named = project.store.resolve_all(&args.files, args.objective)?;
    let mut lister = Lister { project: &project, named: &named, bests: Default::default() };
    let mut entries = Vec::new();
    for stored in project.store.history.runs()? {
        entries.push(lister.entry(&stored.load()?)?);
    }
    let objective = args.objective.unwrap_or(project.store.objective);
    for run in project.store.pahcer_runs(project.store.pahcer_objective().unwrap_or(objective)) {
        entries.push(lister.entry(&run)?);
    }
    entries.sort_by_key(|entry| entry.date);
    for run in &named {
        let place = |id: &str| fs::canonicalize(id).unwrap_or_else(|_| id.into());
        if entries.iter().all(|entry| place(&entry.id) != place(&run.label)) {
            entries.push(lister.entry(run)?);
        }
    }
    if args.json {
        print(json(&entries)?)?;
    } else if entries.is_empty() {
        note("No run is stored in this folder yet; `tester run` makes one.");
    } else {
        print(table(&entries))?;
    }
    Ok(Exit::Success)
}

struct Lister<'a> {
    project: &'a Project,
    named: &'a [Run],
    /// For each objective, read when first needed.
    bests: [Option<Bests>; 2],
}

impl Lister<'_> {
    fn entry(&mut self, run: &Run) -> Result<Entry> {
        let bests = match &mut self.bests[run.objective as usize] {
            Some(bests) => bests,
            unread => {
                let alike = self.named.iter().filter(|named| named.objective == run.objective);
                let alike: Vec<&Run> = alike.collect();
                unread.insert(self.project.store.bests_seen(run.objective, &alike)?)
            }
        };
        let shares = run.results.iter().fold(0.0, |sum, result| sum + bests.share(result));
        let mut entry = Entry {
            id: run.label.clone(),
            date: None,
            commit: None,
            dirty: false,
            planned: None,
            stopped_early: false,
            overview: Overview::new(run, bests),
            share_of_best: (!run.results.is_empty()).then(|| shares / run.results.len() as f64),
            comment: None,
            command: None,
        };
        if let Some(info) = run.stored.as_ref().map(|stored| &stored.info) {
            entry.date = Some(info.record.started);
            // With `--rev`, the solver is that revision's, whatever state the folder was in.
            entry.commit =
                info.record.solver.revision.clone().or_else(|| info.record.commit.clone());
            entry.dirty = info.record.dirty && info.record.solver.revision.is_none();
            entry.planned = info.seed_list().ok().map(|seeds| seeds.as_slice().len());
            entry.stopped_early = info.record.stopped_early;
            entry.comment = info.request.comment.clone();
            entry.command = Some(format!("tester {}", quote(&info.request.arguments)));
        } else if let Some(heading) = PahcerHeading::read(Path::new(&run.label)) {
            entry.date = Some(heading.start_time);
            entry.comment = heading.comment.filter(|comment| !comment.is_empty());
        }
        Ok(entry)
    }
}
