//! Which programs did a solver's work, and whether the clock's library served them.
//!
//! A command may start any number of programs, and a shell or a launcher among them proves nothing
//! either way. So the tree is looked at now and then, and the programs that are often at work count.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use treant_core::model::Timing;

use super::program::Program;
use super::{Obstacle, Reach, Unreached};
use crate::Launch;
use crate::files::{self, Stamp};
use crate::sys::clock::Member;

/// A program counts if it is at work in one of this many looks.
const LOOKS_PER_SIGHTING: u32 = 3;
/// A script may start programs without end, and each one that is kept holds a descriptor.
const MAX_PROGRAMS: usize = 16;

pub struct Sightings {
    timing: Timing,
    /// The program that the command names.
    first: PathBuf,
    needs_library: bool,
    looks: u32,
    programs: Vec<Sighted>,
}

struct Sighted {
    path: PathBuf,
    stamp: Stamp,
    /// It is read only once the case is over.
    file: File,
    count: u32,
    has_library: Option<bool>,
}

impl Sightings {
    pub fn new(launch: &Launch, needs_library: bool) -> Self {
        let first = launch.program.clone();
        Self { timing: launch.timing, first, needs_library, looks: 0, programs: Vec::new() }
    }

    pub fn add(&mut self, members: &[Member]) {
        self.looks += 1;
        for member in members.iter().filter(|member| !member.is_wrapper(members)) {
            let Some(sighted) = self.entry(&member.program()) else { continue };
            sighted.count += 1;
            // A wrapper may drop the library and start the same program again, so one yes is not all.
            if sighted.has_library != Some(false) && sighted.count.is_power_of_two() {
                sighted.has_library = member.has_library().or(sighted.has_library);
            }
        }
    }

    fn entry(&mut self, link: &Path) -> Option<&mut Sighted> {
        let stamp = Stamp::of(link)?;
        if !self.programs.iter().any(|known| known.stamp == stamp) {
            if self.programs.len() == MAX_PROGRAMS {
                self.programs.sort_by_key(|known| std::cmp::Reverse(known.count));
                self.programs.pop();
            }
            let path = fs::read_link(link).ok()?;
            let file = files::open(link).ok()?;
            self.programs.push(Sighted { path, stamp, file, count: 0, has_library: None });
        }
        self.programs.iter_mut().find(|known| known.stamp == stamp)
    }

    /// `general` is what stands in the way of any program.
    pub fn reach(&self, general: Option<Obstacle>) -> Reach {
        let first = Program::at(&self.first);
        let mut names_variable = first.names_variable;
        // A case that ends before the first look shows no more than its command.
        let own = general.or(first.obstacle.filter(|_| self.programs.is_empty()));
        let mut blocked = own.map(|obstacle| (&self.first, obstacle));
        for sighted in &self.programs {
            let program = Program::of(&sighted.file);
            names_variable |= program.names_variable;
            let unloaded = (sighted.has_library == Some(false)).then_some(Obstacle::NotLoaded);
            if sighted.count * LOOKS_PER_SIGHTING >= self.looks {
                blocked = blocked.or(program.obstacle.or(unloaded).map(|it| (&sighted.path, it)));
            }
        }
        let unreached = blocked.filter(|_| self.needs_library).map(|(path, obstacle)| Unreached {
            timing: self.timing,
            program: path.file_name().unwrap_or_default().to_string_lossy().into(),
            obstacle,
        });
        Reach { names_variable, unreached }
    }
}
