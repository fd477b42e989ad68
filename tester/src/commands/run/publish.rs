//! Writing a finished run's CSV file, without ever destroying a fuller one.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::commands::project::Project;
use crate::model::{Bests, Run, StoredRun};
use crate::output::note;
use crate::store::scores;
use crate::util::files;

/// Finds a hopeless path before the run, not after it.
pub fn check_writable(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    files::make_folder(files::folder_of(path))
}

/// Returns the file written, if any.
pub fn write_csv(
    project: &Project,
    stored: &StoredRun,
    run: &Run,
    bests: &Bests,
) -> Result<Option<PathBuf>> {
    // Two runs that end together must not both judge by the file as it was before either.
    let lock = File::create(project.store.history.folder("cache")?.join("scores.lock"))?;
    let _ = lock.lock();
    let path = stored.info.request.csv.clone().unwrap_or_else(|| project.csv());
    if let (None, Some(reason)) = (&stored.info.request.csv, reason_to_keep(&path, run)) {
        let (path, id) = (path.display(), &stored.id);
        note(format!("{path} is left alone: {reason}. `tester show {id} --csv` prints this run."));
        return Ok(None);
    }
    files::replace(&path, &scores::to_csv(run, |result| bests.ratio(result))?)?;
    Ok(Some(path))
}

fn reason_to_keep(path: &Path, run: &Run) -> Option<String> {
    path.metadata().ok().filter(|meta| meta.len() > 0)?;
    match scores::read(path, run.objective) {
        Ok(old) => {
            let lost = old.results.iter().filter(|result| run.get(result.seed).is_none()).count();
            (lost > 0).then(|| format!("this run lacks {lost} of its {} seeds", old.results.len()))
        }
        Err(error) => Some(format!("it cannot be read ({error:#})")),
    }
}
