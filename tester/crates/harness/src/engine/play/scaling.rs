//! Whether a solver scales its own timer, so that the tester must not scale it again.
//!
//! It does if it names the variable: in its command, its programs, or a file that it is seen to read.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail};
use treant_core::model::Fact;
use treant_process::Launch;
use treant_process::clock::{Reach, VARIABLE, names_variable};

use crate::inputs::View;
use crate::store::source::is_code;

/// A solver's words, and the folder of its private copies.
type SolverKey = (PathBuf, Vec<OsString>, Option<PathBuf>);

/// The solvers that have turned out to scale themselves, in the course of a case.
fn discovered() -> MutexGuard<'static, BTreeSet<SolverKey>> {
    static DISCOVERED: Mutex<BTreeSet<SolverKey>> = Mutex::new(BTreeSet::new());
    DISCOVERED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn key(launch: &Launch) -> SolverKey {
    (launch.program.clone(), launch.args.clone(), launch.private.clone())
}

/// As far as is known before it starts.
pub fn is_own(view: &View, launch: &Launch) -> bool {
    let named = view.named.iter().map(|key| view.physical(key));
    let mut files = view.programs.iter().cloned().chain(named);
    let is_known = discovered().contains(&key(launch));
    is_known
        || launch.args.iter().any(|word| word.to_string_lossy().contains(VARIABLE))
        || files.any(|path| names_variable(&path))
}

/// Whether a start that `used` these files shows it. [`is_own`] then says so too.
pub fn discover(view: &View, launch: &Launch, reach: &Reach, used: &[Fact]) -> Result<bool> {
    let read = used.iter().filter_map(|fact| match fact {
        Fact::Read(key, _) => Some(key),
        _ => None,
    });
    let mut naming = read.filter(|key| names_variable(&view.physical(key)));
    let is_watched = !used.contains(&Fact::Unwatched);
    if reach.names_variable || is_watched && naming.next().is_some() {
        discovered().insert(key(launch));
        return Ok(true);
    }
    // Either guess could be wrong, and the run would then be scaled twice or not at all.
    if let Some(file) = naming.find(|key| view.programs.is_empty() && is_code(key.as_ref())) {
        bail!(
            "cannot tell whether the solver scales its own timer: {file} names {VARIABLE}, and the \
             solver's files cannot be watched here. Read the variable in its main file, or in none."
        );
    }
    Ok(false)
}
