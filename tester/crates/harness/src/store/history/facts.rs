//! `conditions.jsonl`: what a run's programs were found to be, a line for each thing learnt.

use std::collections::HashSet;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use treant_core::model::{Conditions, Content, Fact, Identity, Role, RunEntry, RunInfo, Stop};

use super::results::{read_lines, whole_length};
use super::{History, StoredRun};

const FILE: &str = "conditions.jsonl";

/// A fact, and where there is a copy of the file that it is about, if that is to be stored.
pub type NewFact = (Role, Fact, Option<PathBuf>);

/// Whether its conditions were observed, as they are from format 3 on.
pub fn has_facts(run: &RunEntry) -> bool {
    run.folder.join(FILE).exists()
}

impl StoredRun {
    /// A run of format 1 or 2 has only its fingerprints.
    pub fn conditions(&self) -> Result<Conditions> {
        let RunInfo { request, record } = &self.info;
        let mut conditions = Conditions {
            solver: Identity::of_fingerprint(
                Some(&*record.solver.fingerprint).filter(|it| !it.is_empty()),
            ),
            judge: Identity::of_fingerprint(record.judge.as_deref()),
            generator: Identity::of_fingerprint(record.generator.as_deref()),
            time_limit: Some(request.time_limit),
            timing: request.timing,
            memory_limit_mib: Some(request.memory_limit_mib),
            load: record.load,
            features: record.features.clone(),
            is_picked: request.is_picked,
            stopped: record.stopped_early.then(|| Stop {
                seeds: request.seeds.clone(),
                collapse: record.collapse,
                tolerance: request.tolerance,
            }),
        };
        for (role, fact) in read(&self.folder)? {
            conditions.of_mut(role).learn(fact);
        }
        Ok(conditions)
    }

    /// Whether it knows what its solver read, as runs do from format 3 on.
    pub fn has_facts(&self) -> bool {
        has_facts(self)
    }

    pub fn facts(&self) -> Result<HashSet<(Role, Fact)>> {
        Ok(read(&self.folder)?.into_iter().collect())
    }

    /// Readies the run for [`StoredRun::add_facts`], after a crash too.
    pub(super) fn mend_facts(&self) -> Result<()> {
        let path = self.folder.join(FILE);
        if let Ok(file) = OpenOptions::new().write(true).open(&path) {
            file.set_len(whole_length(&path)?)?;
        }
        Ok(())
    }

    /// Stores what has been learnt. Call it before the result that taught it.
    pub fn add_facts(&self, history: Option<&History>, facts: &[NewFact]) -> Result<()> {
        if facts.is_empty() {
            return Ok(());
        }
        let copies =
            facts.iter().filter_map(|(_, fact, copy)| Some((content(fact)?, copy.as_deref()?)));
        // `prune` waits until the lines name what has been stored.
        let _lock = history.map(|history| history.sources().store_contents(copies)).transpose()?;
        let mut lines = Vec::new();
        for (role, fact, _) in facts {
            serde_json::to_writer(&mut lines, &(role, fact))?;
            lines.push(b'\n');
        }
        let path = self.folder.join(FILE);
        let file = OpenOptions::new().create(true).append(true).open(&path);
        file.and_then(|mut file| file.write_all(&lines))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// The hashes of the files that the run in `folder` names.
pub(super) fn hashes(folder: &Path) -> Result<Vec<String>> {
    Ok(read(folder)?.iter().filter_map(|(_, fact)| Some(content(fact)?.hash.clone())).collect())
}

fn content(fact: &Fact) -> Option<&Content> {
    match fact {
        Fact::Program(_, content) | Fact::BuiltFrom(_, content) | Fact::Read(_, content) => {
            Some(content)
        }
        _ => None,
    }
}

/// A damaged line is an error: without it, the solver would pass for another.
fn read(folder: &Path) -> Result<Vec<(Role, Fact)>> {
    read_lines(folder.join(FILE))
}
