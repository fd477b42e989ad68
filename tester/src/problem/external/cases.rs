//! The folder of cases: reading them, and making the missing ones with the contest's `gen`.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use treant_gen::file_name;

use super::programs;
use crate::config::{self, FeatureNames, ProblemConfig, Words};
use crate::model::Features;
use crate::problem::{CaseInfo, Notice, Site};
use crate::process::Launch;
use crate::util::files;

const MAX_CASE_MIB: u64 = 256;
/// The list that a contest's `in/` was made from, beside it.
const SEEDS_FILE: &str = "seeds.txt";

pub(super) struct Cases {
    in_dir: PathBuf,
    generator: Option<Words>,
    names: FeatureNames,
    root: PathBuf,
    notify: fn(Notice),
}

impl Cases {
    pub fn new(config: &ProblemConfig, site: Site<'_>) -> Self {
        let Site { root, in_dir, notify, .. } = site;
        if let Some(doubt) = misnamed(in_dir) {
            notify(Notice::MisnamedCases(doubt));
        }
        let (generator, names) = (config.generator.clone(), config.features.clone());
        Self { in_dir: in_dir.into(), generator, names, root: root.into(), notify }
    }

    pub fn prepare(&self, seeds: &[u64], scratch: &Path) -> Result<Vec<CaseInfo>> {
        let missing: Vec<u64> =
            seeds.iter().copied().filter(|&seed| !self.path(seed).exists()).collect();
        if !missing.is_empty() {
            self.generate(&missing, tempfile::tempdir_in(scratch)?.path())?;
        }
        seeds.par_iter().map(|&seed| self.describe(seed)).collect()
    }

    /// The text of a case that [`Cases::prepare`] has described.
    pub fn read_unchanged(&self, info: &CaseInfo) -> Result<String> {
        let path = self.path(info.seed);
        let text = read(&path)?;
        let is_unchanged = hash(&text) == info.hash;
        ensure!(is_unchanged, "{} has changed during the run", path.display());
        Ok(text)
    }

    fn path(&self, seed: u64) -> PathBuf {
        self.in_dir.join(file_name(seed))
    }

    fn describe(&self, seed: u64) -> Result<CaseInfo> {
        let path = self.path(seed);
        let text = read(&path)?;
        let mut tokens = first_line(&text).split_whitespace();
        let mut features = Features::default();
        for name in &self.names.0 {
            let token = tokens.next();
            if name != "_" {
                let value = token.and_then(number).with_context(|| {
                    let found = token.map_or("missing".into(), |token| format!("`{token:.40}`"));
                    format!(
                        "{}, line 1: the feature `{name}` is {found}, not a number; check `features` in {}",
                        path.display(),
                        config::FILE
                    )
                })?;
                features.set(name.as_str(), value);
            }
        }
        Ok(CaseInfo { seed, hash: hash(&text), features })
    }

    /// Calls `gen seeds.txt` once. Not every version takes `-d`, but all write `in/`, by line.
    fn generate(&self, seeds: &[u64], scratch: &Path) -> Result<()> {
        let words = self.generator.as_ref().with_context(|| {
            let first = self.path(seeds[0]);
            format!(
                "{} is missing, and {} names no `gen` to make it",
                first.display(),
                config::FILE
            )
        })?;
        let generator =
            Launch { folder: Some(scratch.into()), ..programs::locate(words, "gen", &self.root)? };
        let list: String = seeds.iter().map(|seed| format!("{seed}\n")).collect();
        super::write(&scratch.join(SEEDS_FILE), list.as_bytes())?;
        let made = scratch.join("in");
        files::make_folder(&made)?;
        files::make_folder(&self.in_dir)?;
        (self.notify)(Notice::MakingCases { in_dir: self.in_dir.clone(), cases: seeds.len() });
        let name = &words.0[0];
        let mut command = generator.command();
        command.arg(SEEDS_FILE).stdin(Stdio::null()).stdout(std::io::stderr());
        let status = command.status().with_context(|| format!("cannot start `{name}`"))?;
        ensure!(status.success(), "`{name}` failed to make the missing cases ({status})");
        let source = |line: usize| made.join(file_name(line as u64));
        if let Some(line) = (0..seeds.len()).find(|&line| !source(line).is_file()) {
            let (file, seed) = (file_name(line as u64), seeds[line]);
            anyhow::bail!("`{name} {SEEDS_FILE}` did not write in/{file}, the case of seed {seed}");
        }
        seeds.par_iter().enumerate().try_for_each(|(line, &seed)| {
            files::replace_quickly(&self.path(seed), &files::read(&source(line), MAX_CASE_MIB)?)
        })
    }
}

/// A case as the contest would have it: UTF-8, with every line ended by a line feed alone.
pub fn read(path: &Path) -> Result<String> {
    let mut text = files::read_text(path, MAX_CASE_MIB)?;
    ensure!(
        !text.trim().is_empty(),
        "{} is empty; delete it to have it made again",
        path.display()
    );
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(text)
}

/// Blank lines and spaces at the ends of lines do not make another case. They still reach the
/// solver, since a format may have an empty line for an empty list.
fn hash(case: &str) -> String {
    let lines = case.lines().map(str::trim_end).filter(|line| !line.is_empty());
    files::short_hash(lines.flat_map(|line| [line, "\n"]).collect::<String>().as_bytes())
}

/// The line whose tokens are features.
pub fn first_line(case: &str) -> &str {
    case.trim_start().lines().next().unwrap_or_default()
}

/// A feature's value.
pub fn number(token: &str) -> Option<f64> {
    token.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Says so if `in_dir` is a contest's own `in/`, and its files' names may not be their seeds.
pub fn misnamed(in_dir: &Path) -> Option<String> {
    let is_contests = in_dir.ends_with("in") && in_dir.components().count() > 1;
    let list = Some(in_dir.with_file_name(SEEDS_FILE)).filter(|_| is_contests)?;
    let text = files::read_text(&list, 64).ok()?;
    let mut seeds = (0u64..).zip(text.lines().map(str::trim).filter(|line| !line.is_empty()));
    let (line, seed) = seeds.find(|&(line, seed)| seed.parse() != Ok(line))?;
    let case = in_dir.join(file_name(line));
    case.exists().then(|| {
        let (case, list) = (case.display(), list.display());
        format!("going by {list}, {case} holds seed {seed:.40} and not seed {line}")
    })
}
