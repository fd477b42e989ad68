//! Calling the contest's `gen`, in each of the ways that contests have.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use treant_gen::file_name;

use super::cases::{MAX_CASE_MIB, SEEDS_FILE};
use super::{judge, programs};
use crate::config::{ProblemConfig, Words};
use crate::problem::placeholders::{self, CASE, PADDED_SEED, SEED, SEED_LIST};
use crate::process::{Launch, Scratch, Task};
use crate::util::files;

/// Takes the bytes of one seed's case.
type Keep<'a> = dyn Fn(u64, Vec<u8>) -> Result<()> + Sync + 'a;

pub struct Generator {
    words: Words,
    reads_stdin: bool,
    time_per_case: Duration,
}

impl Generator {
    pub fn new(config: &ProblemConfig) -> Option<Self> {
        let words = config.generator.clone()?;
        Some(Self {
            words,
            reads_stdin: config.gen_stdin,
            time_per_case: judge::time_limit(config),
        })
    }

    /// Makes the cases of `seeds` in a scratch folder, and gives each to `keep`.
    pub fn make(&self, seeds: &[u64], root: &Path, keep: &Keep<'_>) -> Result<()> {
        let launch = programs::locate(&self.words, "gen", root)?;
        let scratch = Scratch::new()?;
        if !placeholders::mentions(&launch, &[SEED, PADDED_SEED]) {
            return self.make_all(launch, seeds, scratch.path(), keep);
        }
        seeds.par_iter().try_for_each(|&seed| {
            let folder = tempfile::tempdir_in(scratch.path())?;
            keep(seed, self.make_one(&launch, seed, folder.path())?)
        })
    }

    /// One call, with a list. Not every version takes `-d`, but all write `in/`, by line.
    fn make_all(
        &self,
        mut launch: Launch,
        seeds: &[u64],
        folder: &Path,
        keep: &Keep<'_>,
    ) -> Result<()> {
        let list: String = seeds.iter().map(|seed| format!("{seed}\n")).collect();
        super::write(&folder.join(SEEDS_FILE), list.as_bytes())?;
        if placeholders::mentions(&launch, &[SEED_LIST]) {
            placeholders::replace(&mut launch, SEED_LIST, SEEDS_FILE);
        } else if !self.reads_stdin {
            launch.args.push(SEEDS_FILE.into());
        }
        let mut task = self.task(launch, folder, seeds.len())?;
        if self.reads_stdin {
            task = task.input(File::open(folder.join(SEEDS_FILE))?);
        }
        let name = &self.words.0[0];
        task.succeed(format_args!("`{name}` failed to make the missing cases"))?;
        let source = |line: usize| folder.join("in").join(file_name(line as u64));
        if let Some(line) = (0..seeds.len()).find(|&line| !source(line).is_file()) {
            let (file, seed) = (file_name(line as u64), seeds[line]);
            let from = if self.reads_stdin { "< " } else { "" };
            bail!("`{name} {from}{SEEDS_FILE}` did not write in/{file}, the case of seed {seed}");
        }
        let lines = seeds.par_iter().enumerate();
        lines.try_for_each(|(line, &seed)| keep(seed, files::read(&source(line), MAX_CASE_MIB)?))
    }

    /// One call for one seed. The case is the file that it writes, or else what it prints.
    fn make_one(&self, launch: &Launch, seed: u64, folder: &Path) -> Result<Vec<u8>> {
        let name = &self.words.0[0];
        let by_seed = folder.join("in").join(file_name(seed));
        let task = self.task(placeholders::fill(launch, seed, &by_seed, None), folder, 1)?;
        let ending =
            task.succeed(format_args!("`{name}` failed to make the case of seed {seed}"))?;
        let case = match [by_seed, folder.join("in").join(file_name(0))]
            .iter()
            .find(|path| path.is_file())
        {
            Some(path) => files::read(path, MAX_CASE_MIB)?,
            None if placeholders::mentions(launch, &[CASE]) => Vec::new(),
            None => ending.stdout,
        };
        ensure!(!case.trim_ascii().is_empty(), "`{name}` made no case for seed {seed}");
        Ok(case)
    }

    fn task(&self, launch: Launch, folder: &Path, cases: usize) -> Result<Task<'static>> {
        files::make_folder(&folder.join("in"))?;
        let task = Task::new(&Launch { folder: Some(folder.into()), ..launch });
        Ok(task.time_limit(self.time_per_case.mul_f64(cases as f64)))
    }
}
