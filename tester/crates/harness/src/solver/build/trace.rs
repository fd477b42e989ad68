//! What a build did with each file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use treant_process::watch::{Access, Observer, Reply};

use crate::inputs::{Inputs, Mirror, normal, stale};

/// In rising order: a file that was read and written counts as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Use {
    Looked,
    Read,
    Written,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// By absolute path, with those that were not there.
    pub paths: BTreeMap<PathBuf, Use>,
    /// Whether it may have used others.
    pub is_partial: bool,
    /// The programs that cargo says it has made.
    pub programs: Vec<String>,
}

impl Trace {
    pub fn add(&mut self, path: PathBuf, used: Use) {
        let known = self.paths.entry(path).or_insert(used);
        *known = used.max(*known);
    }

    pub fn written(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().filter(|&(_, &used)| used == Use::Written).map(|(path, _)| path)
    }

    pub fn join(&mut self, other: Self) {
        other.paths.into_iter().for_each(|(path, used)| self.add(path, used));
        self.is_partial |= other.is_partial;
        // Only the last step's count, since a later one may move or replace them.
        self.programs = other.programs;
    }
}

#[derive(Debug)]
pub struct Tracer {
    inputs: Arc<Inputs>,
    mirror: Option<Arc<Mirror>>,
    trace: Mutex<Trace>,
}

impl Tracer {
    pub fn new(inputs: Arc<Inputs>, mirror: Option<Arc<Mirror>>) -> Arc<Self> {
        Arc::new(Self { inputs, mirror, trace: Mutex::default() })
    }

    pub fn trace(&self) -> MutexGuard<'_, Trace> {
        self.trace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Tracer {
    fn sees(&self, path: &Path, access: Access) -> Reply {
        let path = normal(path);
        if ["/proc", "/sys", "/dev"].iter().any(|it| path.starts_with(it))
            && !path.starts_with("/dev/shm")
        {
            return Reply::Proceed;
        }
        if let Some(mirror) = &self.mirror
            && let Some(original) = mirror.original_of(&path)
        {
            // A file that cannot be lent is missing, and the compiler says so.
            let _ = mirror.supply(&self.inputs.places, &original, access);
        }
        let is_outdated = access == Access::Read && stale::is_outdated(&path);
        let used = match access {
            Access::Look => Use::Looked,
            Access::Read | Access::Run => Use::Read,
            Access::Update | Access::Write => Use::Written,
        };
        let mut trace = self.trace();
        // The compiler never opens the header itself, yet an edit of that must reach the program.
        if path.extension().is_some_and(|extension| extension == "gch") && used == Use::Read {
            trace.add(path.with_extension(""), Use::Read);
        }
        trace.add(path, used);
        if is_outdated { Reply::Missing } else { Reply::Proceed }
    }

    fn loses_sight(&self) {
        self.trace().is_partial = true;
    }
}
