//! The files and variables that a program uses: learning them by watching it, and keeping them the
//! same for the length of a run. `docs/reference/solvers.md` gives the rules.

mod listing;
mod mirror;
mod observer;
mod pins;
mod places;
pub mod stale;
mod unwatched;
pub mod variables;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::Result;
use treant_core::model::{Fact, Identity};
use treant_process::files::Stamp;
use treant_process::watch::Access;

pub use self::mirror::{Lending, Mirror};
pub use self::pins::Inputs;
pub use self::places::{BUILDS, Place, Places, normal};
use crate::store::source::{self, Rules};

/// How one program reaches its inputs.
#[derive(Debug)]
pub struct View {
    pub inputs: Arc<Inputs>,
    pub mirror: Option<Arc<Mirror>>,
    /// Whether its working folder is in the mirror, and not only some of its files.
    pub works_in_mirror: bool,
    /// The private copies that its command stands for, which nothing can change.
    pub programs: HashSet<PathBuf>,
    /// The keys of the other files that its command names.
    pub named: HashSet<String>,
    pub suspects: Suspects,
    assuming: Mutex<()>,
    has_ended_once: AtomicBool,
}

/// What a program is taken to read if it cannot be watched, beside the files that it names.
#[derive(Clone, Debug)]
pub enum Suspects {
    Named,
    /// All of the project.
    Project(Rules),
    /// The files of the project that its scripts name. For a judge, since it would otherwise change
    /// with every edit of the solver.
    Modules,
}

impl View {
    pub fn new(inputs: Arc<Inputs>, suspects: Suspects) -> Self {
        Self {
            inputs,
            mirror: None,
            works_in_mirror: false,
            programs: HashSet::new(),
            named: HashSet::new(),
            suspects,
            assuming: Mutex::default(),
            has_ended_once: AtomicBool::new(false),
        }
    }

    /// Where the program finds the file that has this key.
    pub fn physical(&self, key: &str) -> PathBuf {
        let original = self.inputs.places.path(key);
        self.workplace().map(|mirror| mirror.copy_of(&original)).unwrap_or(original)
    }

    /// The mirror, if it works there.
    fn workplace(&self) -> Option<&Mirror> {
        self.mirror.as_deref().filter(|_| self.works_in_mirror)
    }

    /// Goes on with a run that began at `start`. The files that `earlier` read are pinned as they
    /// are today, so that the two can be compared.
    pub fn continue_from(&self, earlier: &Identity, start: SystemTime) -> Result<()> {
        self.inputs.continue_from(start, earlier.written.iter().cloned());
        if earlier.is_unwatched {
            self.assume_unwatched()?;
        }
        for (key, content) in &earlier.files {
            if content.is_some() {
                self.supply(key)?;
            }
            self.inputs.pin(key, &self.physical(key), true)?;
        }
        Ok(())
    }

    /// Where there is a true copy of a pinned file that may be stored.
    pub fn storable(&self, key: &str) -> Option<PathBuf> {
        // A solver that is not watched may well not read it, so it must be fit for source.
        let is_source = |path: &PathBuf| {
            self.inputs.is_unwatched()
                && Stamp::of(path).is_some_and(|stamp| stamp.size <= source::MAX_FILE_MIB << 20)
                && !source::is_secret(&self.physical(""), key.as_ref())
        };
        self.inputs.copy_of(key).or_else(|| Some(self.physical(key)).filter(is_source))
    }

    /// What a variant's build has made in place of the file at `path`, which is another setting's.
    fn replacement_for(&self, path: &Path) -> Option<PathBuf> {
        let mirror = self.workplace().filter(|it| matches!(it.lending, Lending::Everything))?;
        Some(mirror.copy_of(path)).filter(|copy| self.programs.contains(copy))
    }

    fn supply(&self, key: &str) -> Result<()> {
        let places = &self.inputs.places;
        self.workplace().map_or(Ok(()), |it| it.supply(places, &places.path(key), Access::Look))
    }

    /// Takes in what a start on another machine used. Returns the keys of the files that it found
    /// otherwise than they are here.
    pub fn absorb(&self, facts: &[Fact]) -> Result<Vec<String>> {
        let inputs = &self.inputs;
        let mut differing = Vec::new();
        for fact in facts {
            let (key, theirs) = match fact {
                Fact::Read(key, content) => (key, Some(&content.hash)),
                Fact::Absent(key) => (key, None),
                Fact::Written(key) => {
                    inputs.state().write(key.clone());
                    inputs.state().record_written(key.clone());
                    continue;
                }
                Fact::Unwatched => {
                    self.check_unwatched()?;
                    continue;
                }
                _ => continue,
            };
            let path = self.physical(key);
            differing.extend(self.missed_in_listing(key, facts)?);
            if !inputs.state().pins.contains_key(key) {
                self.supply(key)?;
                // What lies outside the project there, and not here, is that machine's own.
                let is_theirs = key.starts_with("../") && !path.exists();
                let is_foreign = || inputs.places.of(&inputs.places.path(key)) == Place::Foreign;
                if is_theirs || path.is_dir() || is_foreign() {
                    continue;
                }
                if let Ok(meta) = path.metadata() {
                    inputs.check_age(key, &path, &meta, self.works_in_mirror)?;
                }
            }
            inputs.pin(key, &path, true)?;
            let Some(pin) = inputs.pin_of(key) else { continue };
            if pin.file.and_then(|file| file.content).map(|it| it.hash).as_ref() != theirs {
                differing.push(key.clone());
            }
        }
        Ok(differing)
    }

    /// How many files the program has built for itself so far, as `cargo run` does.
    pub fn files_built(&self) -> usize {
        self.inputs.state().cached_files
    }
}
