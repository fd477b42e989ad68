//! Calling the contest's `gen`, in each of the ways that contests have.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use treant_core::model::Role;
use treant_process::{Ending, Launch, Scratch, Task, files, watch};
use treant_seeds::file_name;

use super::cases::{MAX_CASE_MIB, SEEDS_FILE};
use super::{fingerprint, judge, programs};
use crate::config::{ProblemConfig, Words};
use crate::problem::placeholders::{self, CASE, PADDED_SEED, SEED, SEED_LIST};
use crate::problem::{ProblemFolders, Program};

/// Takes the bytes of one seed's case.
type CaseSink<'a> = dyn Fn(u64, Vec<u8>) -> Result<()> + Sync + 'a;

pub struct Generator {
    pub program: Program,
    words: Words,
    reads_stdin: bool,
    time_per_case: Duration,
    /// Lists the files that it has been seen to read, since most runs never start it.
    memo: PathBuf,
    scratch: Scratch,
}

impl Generator {
    pub fn new(config: &ProblemConfig, folders: ProblemFolders<'_>) -> Result<Option<Self>> {
        let Some(words) = config.generator.clone() else { return Ok(None) };
        let command = fingerprint::of_generator(&words, config, folders.root)?;
        let launch = programs::locate(&words, "gen", folders.root).ok();
        let scratch = Scratch::new()?;
        let memo = folders.cache.join(format!("generator-{command}.json"));
        let foreign = &[scratch.path()];
        let program =
            Program::new(Role::Generator, command, launch.as_ref(), folders.root, foreign)?;
        let known = serde_json::from_slice::<Vec<String>>(&fs::read(&memo).unwrap_or_default());
        for key in known.iter().flatten() {
            program.view.inputs.pin(key, &program.view.physical(key), true)?;
        }
        let reads_stdin = config.gen_stdin;
        let time_per_case = judge::time_limit(config);
        Ok(Some(Self { program, words, reads_stdin, time_per_case, memo, scratch }))
    }

    pub fn fingerprint(&self) -> String {
        self.program.identity().fingerprint().unwrap_or_default()
    }

    /// Makes the cases of `seeds` in a scratch folder, and gives each to `keep`.
    pub fn make(&self, seeds: &[u64], root: &Path, keep: &CaseSink<'_>) -> Result<()> {
        let launch = programs::locate(&self.words, "gen", root)?;
        let scratch = tempfile::tempdir_in(self.scratch.path())?;
        if placeholders::mentions(&launch, &[SEED, PADDED_SEED]) {
            seeds.par_iter().try_for_each(|&seed| {
                let folder = tempfile::tempdir_in(scratch.path())?;
                keep(seed, self.make_one(&launch, seed, folder.path())?)
            })?;
        } else {
            self.make_all(launch, seeds, scratch.path(), keep)?;
        }
        let identity = self.program.identity();
        let read = Vec::from_iter(identity.read().map(|(key, _)| key));
        if !read.is_empty() {
            // Without it, the generator is only asked more often.
            let _ = files::replace_quickly(&self.memo, &serde_json::to_vec(&read)?);
        }
        Ok(())
    }

    /// One call, with a list. Not every version takes `-d`, but all write `in/`, by line.
    fn make_all(
        &self,
        mut launch: Launch,
        seeds: &[u64],
        folder: &Path,
        keep: &CaseSink<'_>,
    ) -> Result<()> {
        let list: String = seeds.iter().map(|seed| format!("{seed}\n")).collect();
        files::write(&folder.join(SEEDS_FILE), list.as_bytes())?;
        if placeholders::mentions(&launch, &[SEED_LIST]) {
            placeholders::replace(&mut launch, SEED_LIST, SEEDS_FILE);
        } else if !self.reads_stdin {
            launch.args.push(SEEDS_FILE.into());
        }
        let name = &self.words.0[0];
        let input = self.reads_stdin.then(|| folder.join(SEEDS_FILE));
        let headline = format!("`{name}` failed to make the missing cases");
        self.run(launch, folder, input.as_deref(), seeds.len(), &headline)?;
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
        let headline = format!("`{name}` failed to make the case of seed {seed}");
        let filled = placeholders::fill(launch, seed, &by_seed, None);
        let ending = self.run(filled, folder, None, 1, &headline)?;
        let places = [by_seed, folder.join("in").join(file_name(0))];
        let case = match places.iter().find(|path| path.is_file()) {
            Some(path) => files::read(path, MAX_CASE_MIB)?,
            None if placeholders::mentions(launch, &[CASE]) => Vec::new(),
            None => ending.stdout,
        };
        ensure!(!case.trim_ascii().is_empty(), "`{name}` made no case for seed {seed}");
        Ok(case)
    }

    fn run(
        &self,
        mut launch: Launch,
        folder: &Path,
        input: Option<&Path>,
        cases: usize,
        headline: &str,
    ) -> Result<Ending> {
        files::make_folder(&folder.join("in"))?;
        let observer = self.program.view.observer();
        launch.folder = Some(folder.into());
        launch.observer = Some(observer.clone());
        let ending = watch::within(|| {
            let task = Task::new(&launch).time_limit(self.time_per_case.mul_f64(cases as f64));
            match input {
                Some(path) => task.input(File::open(path)?).succeed(headline),
                None => task.succeed(headline),
            }
        });
        ensure!(observer.finish()?.is_some(), "{headline}: it changed while it ran");
        ending
    }
}
