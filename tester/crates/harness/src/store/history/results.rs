//! Reading `results.jsonl`, whole or as it grows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Seek, SeekFrom};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use treant_core::model::{CaseFiles, CaseResult, Run, RunInfo, SharedText};

use super::StoredRun;
use super::pack::{self, Location};
use crate::store::index::{FileTags, IndexedProblem, RunContents};

pub const RESULTS_FILE: &str = "results.jsonl";

#[derive(Serialize, Deserialize)]
pub struct ResultLine<R> {
    pub result: R,
    pub answer: Option<Location>,
    pub stderr: Option<Location>,
}

impl<R> ResultLine<R> {
    /// Its files that have a checksum, as all do from format 2 on.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.answer.iter().chain(&self.stderr).filter(|location| location.pack.is_some())
    }
}

/// Reads a run's results as they arrive, from any process.
#[derive(Clone, Debug)]
pub struct Follower {
    lines: Lines,
    run: StoredRun,
}

impl Follower {
    /// The results that have come since the last call, in the order of their coming.
    pub fn poll(&mut self) -> Result<Vec<CaseResult>> {
        let mut results = Vec::new();
        self.visit(|_, line| results.push(line.result))?;
        Ok(results)
    }

    /// Gives each line with its offset. Returns the number of damaged lines.
    pub(super) fn visit(
        &mut self,
        mut visit: impl FnMut(u64, ResultLine<CaseResult>),
    ) -> Result<usize> {
        let RunInfo { request, record } = &self.run.info;
        let judge = record.judge.as_deref().map(SharedText::from);
        let generator = record.generator.as_deref().map(SharedText::from);
        let mut damaged = 0;
        self.lines.read(|offset, line: Result<ResultLine<CaseResult>>| match line {
            Ok(mut line) => {
                line.result.judge = line.result.judge.or_else(|| judge.clone());
                line.result.generator.clone_from(&generator);
                line.result.time_limit = Some(request.timing.real_seconds(request.time_limit));
                // Format 1 has no checksums.
                line.result.answer_hash =
                    line.answer.as_ref().and_then(|at| NonZeroU64::new(at.checksum));
                visit(offset, line);
            }
            Err(error) => {
                damaged += 1;
                self.run.events.passed_over(error);
            }
        })?;
        Ok(damaged)
    }
}

impl StoredRun {
    /// A reader that starts at the first result.
    pub fn follow(&self) -> Follower {
        Follower { lines: Lines::at(self.folder.join(RESULTS_FILE)), run: self.clone() }
    }

    /// The size of its file of results, which tells how far it got without reading that.
    pub(in crate::store) fn results_bytes(&self) -> u64 {
        crate::store::disk::size_of(&self.folder.join(RESULTS_FILE))
    }

    /// The results so far, sorted by seed.
    pub fn results(&self) -> Result<Vec<CaseResult>> {
        Ok(by_seed(self.follow().poll()?))
    }

    pub(super) fn contents(&self) -> RunContents {
        let mut results = Vec::new();
        let mut files = Vec::new();
        let damaged = self.follow().visit(|offset, line| {
            files.extend(line.locations().map(|location| (location.checksum, offset)));
            results.push(line.result);
        });
        let damaged = damaged.map_err(|error| self.events.passed_over(error.context("a run")));
        let record = &self.info.record;
        RunContents {
            problem: IndexedProblem { name: record.problem.clone(), objective: record.objective },
            results: by_seed(results),
            tags: FileTags::of(&files),
            is_damaged: damaged != Ok(0),
        }
    }

    /// The answers and standard errors of those of `seeds` that have a result, in any order.
    /// Seeds whose files were pruned are left out.
    pub fn case_files(&self, seeds: &[u64]) -> Result<Vec<(u64, CaseFiles)>> {
        let wanted: HashSet<u64> = seeds.iter().copied().collect();
        let mut locations = BTreeMap::new();
        self.follow().visit(|_, line| {
            if wanted.contains(&line.result.seed) {
                locations.entry(line.result.seed).or_insert([line.answer, line.stderr]);
            }
        })?;
        let mut packs = pack::Reader::default();
        let mut found = Vec::new();
        for (seed, locations) in locations {
            match locations.map(|at| at.map_or(Ok(Vec::new()), |at| packs.read(&self.folder, &at)))
            {
                [Ok(answer), Ok(stderr)] => found.push((seed, CaseFiles { answer, stderr })),
                _ if self.is_pruned() => {}
                [Err(error), _] | [_, Err(error)] => return Err(error),
            }
        }
        Ok(found)
    }
}

/// The stored answers of `run` to `seeds`. It has none unless it is in the history.
pub fn case_files(run: &Run, seeds: &[u64]) -> Result<HashMap<u64, CaseFiles>> {
    let Some(entry) = run.stored.clone() else { return Ok(HashMap::new()) };
    Ok(StoredRun::quiet(entry).case_files(seeds)?.into_iter().collect())
}

/// Sorts results by seed. Of one seed's, the first to come stands.
fn by_seed(mut results: Vec<CaseResult>) -> Vec<CaseResult> {
    results.sort_by_key(|result| result.seed);
    results.dedup_by_key(|result| result.seed);
    results
}

/// Every whole line of a file. A damaged one is an error.
pub fn read_lines<T: DeserializeOwned>(path: PathBuf) -> Result<Vec<T>> {
    let mut lines = Vec::new();
    Lines::at(path).read(|_, line| lines.push(line))?;
    lines.into_iter().collect()
}

/// The file with this checksum, if the line at `offset` of the run in `folder` names it.
pub fn location_at(folder: &Path, offset: u64, checksum: u64) -> Option<Location> {
    let mut file = File::open(folder.join(RESULTS_FILE)).ok()?;
    file.seek(SeekFrom::Start(offset)).ok()?;
    let text = BufReader::with_capacity(1 << 10, file).lines().next()?.ok()?;
    let line: ResultLine<IgnoredAny> = serde_json::from_str(&text).ok()?;
    line.locations().find(|location| location.checksum == checksum).cloned()
}

/// The length of a file's whole lines.
pub fn whole_length(path: &Path) -> Result<u64> {
    Ok(fs::read(path)?.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end as u64 + 1))
}

/// A place in the file, after a whole line.
#[derive(Clone, Debug)]
struct Lines {
    path: PathBuf,
    offset: u64,
    number: usize,
}

impl Lines {
    fn at(path: PathBuf) -> Self {
        Self { path, offset: 0, number: 0 }
    }

    /// Visits each further whole line, with its offset.
    /// The last may be torn by a crash, or still being written.
    fn read<T: DeserializeOwned>(&mut self, mut visit: impl FnMut(u64, Result<T>)) -> Result<()> {
        let trouble = || format!("cannot read {}", self.path.display());
        let mut file = match File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            file => file.with_context(trouble)?,
        };
        file.seek(SeekFrom::Start(self.offset)).with_context(trouble)?;
        let mut reader = BufReader::with_capacity(1 << 16, file);
        let mut line = Vec::new();
        loop {
            line.clear();
            reader.read_until(b'\n', &mut line).with_context(trouble)?;
            if !line.ends_with(b"\n") {
                return Ok(());
            }
            let start = self.offset;
            self.offset += line.len() as u64;
            self.number += 1;
            if !line.trim_ascii().is_empty() {
                let located =
                    |error| anyhow!("{}: line {}: {error}", self.path.display(), self.number);
                visit(start, serde_json::from_slice(&line).map_err(located));
            }
        }
    }
}
