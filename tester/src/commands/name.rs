//! `tester name`

use anyhow::Result;
use serde::Serialize;
use treant_core::model::RunEntry;
use treant_harness::project::Project;
use treant_harness::store::history::Renamed;

use super::{Exit, reply};
use crate::output::{terminal, warn};

/// Give a stored run a name, by which every command then knows it
///
/// A run that has the name already keeps it with a number, as in best.1.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tester name latest best\n  tester name best.1 --remove")]
pub struct Args {
    /// A name or id from `tester list`, an id's last four letters, `latest` or `latest~N`
    run: String,
    /// Its new name
    #[arg(required_unless_present = "remove")]
    label: Option<String>,
    /// Take its name away, so that `tester prune` may free it
    #[arg(long, conflicts_with = "label")]
    remove: bool,
}

#[derive(Serialize)]
struct Named {
    run: String,
    name: Option<String>,
    old_name: Option<String>,
    /// The run that had the name.
    renamed: Option<Renamed>,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    let mut stored = project.store.history.get(&args.run)?;
    let old_name = stored.info.request.name.clone();
    let renamed = match &args.label {
        Some(name) => stored.take_name(name)?,
        None => stored.set_name(None).map(|()| None)?,
    };
    renamed.iter().for_each(warn);
    let id = RunEntry::short_id(&stored.id);
    let text = match (&args.label, &old_name) {
        (Some(new), Some(old)) if new != old => format!("Run {id} is now `{new}`, not `{old}`.\n"),
        (Some(new), _) => format!("Run {id} is now `{new}`.\n"),
        (None, _) => format!("Run {id} now has no name.\n"),
    };
    reply(&Named { run: stored.id.clone(), name: args.label, old_name, renamed }, text)?;
    Ok(Exit::Success)
}
