//! `tester list`

use std::fs;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::{Exit, note, print};
use crate::compare::Overview;
use crate::compare::page::{Format, Page, json};
use crate::process::quote;
use crate::project::Project;
use crate::ratio::Bests;
use crate::result::{Objective, Run};
use crate::scores::{PahcerHeading, pahcer};
use crate::source;

/// How much of a comment or a command the table shows. JSON has all of it.
const TEXT_WIDTH: usize = 60;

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

#[derive(Serialize)]
struct Entry {
    /// What `compare` and `report` take.
    id: String,
    date: Option<Timestamp>,
    commit: Option<String>,
    dirty: bool,
    planned: Option<usize>,
    stopped_early: bool,
    #[serde(flatten)]
    overview: Overview,
    /// The mean of score / best score seen, with failures as 0.
    share_of_best: Option<f64>,
    comment: Option<String>,
    command: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open()?;
    let named = source::resolve_all(&project, &args.files, args.objective)?;
    let mut lister = Lister { project: &project, named: &named, bests: Default::default() };
    let mut entries = Vec::new();
    for stored in project.history.runs()? {
        entries.push(lister.entry(&stored.load()?)?);
    }
    let objective = args.objective.unwrap_or_else(|| source::usual_objective(&project));
    for run in pahcer::runs(pahcer::objective().unwrap_or(objective)) {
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
                unread.insert(Bests::seen(&self.project.history, run.objective, &alike)?)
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
            entry.date = Some(info.started);
            // With `--rev`, the solver is that revision's, whatever state the folder was in.
            entry.commit = info.solver.revision.clone().or_else(|| info.commit.clone());
            entry.dirty = info.dirty && info.solver.revision.is_none();
            entry.planned = info.seed_list().ok().map(|seeds| seeds.as_slice().len());
            entry.stopped_early = info.stopped_early;
            entry.comment = info.comment.clone();
            entry.command = Some(format!("tester {}", quote(&info.arguments)));
        } else if let Some(heading) = PahcerHeading::read(Path::new(&run.label)) {
            entry.date = Some(heading.start_time);
            entry.comment = heading.comment.filter(|comment| !comment.is_empty());
        }
        Ok(entry)
    }
}

fn table(entries: &[Entry]) -> String {
    let zone = jiff::tz::TimeZone::system();
    let row = |entry: &Entry| {
        let date = entry.date.map(|date| date.to_zoned(zone.clone()).strftime("%F %R").to_string());
        let commit = entry
            .commit
            .as_ref()
            .map(|commit| format!("{commit:.7}{}", if entry.dirty { "+dirty" } else { "" }));
        let mut figures = entry.overview.cells();
        if let Some(planned) = entry.planned.filter(|&planned| planned != entry.overview.cases) {
            let cause = if entry.stopped_early { " stopped" } else { "" };
            figures[0] += &format!("/{planned}{cause}");
        }
        let share = entry.share_of_best.map(|share| format!("{:.2}%", share * 100.0));
        let [date, commit, share] = [date, commit, share].map(|cell| cell.unwrap_or("-".into()));
        let [comment, command] = [&entry.comment, &entry.command].map(|text| {
            console::truncate_str(text.as_deref().unwrap_or_default(), TEXT_WIDTH, "…").into()
        });
        [vec![entry.id.clone(), date, commit], figures, vec![share, comment, command]].concat()
    };
    let (before, after) = (["run", "date", "commit"], [">of best", "comment", "command"]);
    let mut page = Page::new(Format::Terminal);
    page.table(&[&before[..], &Overview::HEADINGS, &after].concat(), entries.iter().map(row));
    page.finish()
}
