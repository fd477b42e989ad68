//! `tester restore`

use std::path::PathBuf;

use anyhow::Result;

use super::project::Project;
use super::{Exit, note};
use crate::output::warn;
use crate::store::source::Warning;
use crate::util::text::count;

/// Write the source that a stored run was made with into a new folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tester restore latest~3 -o ../tuesday")]
pub struct Args {
    /// A name or id from `tester list`, an id's last four letters, `latest` or `latest~N`
    run: String,
    /// The folder to write, which must be new or empty
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open()?;
    let history = &project.store.history;
    let stored = history.get(&args.run)?;
    let source = stored.source(history)?;
    source.restore(&args.output)?;
    let files = count(source.files.len(), "file");
    note(format_args!("Wrote {files} of run {} to {}", stored.id, args.output.display()));
    if !source.left_out.is_empty() {
        warn(Warning::LeftOut(source.left_out));
    }
    Ok(Exit::Success)
}
