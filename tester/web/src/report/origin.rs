//! Whether the results in a report are of this folder's problem. Another problem's must not borrow
//! its best scores, its trend or its pictures.

use anyhow::Result;
use treant_core::model::{CaseResult, Run};
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Their cases are not those of this folder's runs.
    Elsewhere,
    /// Nothing says. The folder has runs, but no settings that would make it one contest's.
    Unknown,
    Here,
}

impl Origin {
    /// What the report says of it.
    pub fn remark(self) -> Option<&'static str> {
        match self {
            Self::Elsewhere => Some(
                "These are not the cases of this folder's runs, so its best scores and its trend are left out",
            ),
            Self::Unknown => Some(
                "Nothing shows that these are the cases of this folder's runs, so its best scores and its trend are left out",
            ),
            Self::Here => None,
        }
    }
}

/// Runs that are set side by side are of one problem, so the strongest sign decides.
pub fn origin(project: &Project, runs: &[&Run]) -> Result<Origin> {
    if runs.iter().any(|run| run.stored.is_some()) {
        return Ok(Origin::Here);
    }
    let mut stored = project.store.history.runs()?;
    stored.retain(|run| run.info.record.problem == project.problem_name());
    // The run with the most seeds is the likeliest to share some with the files.
    let size = |run: &&StoredRun| run.info.seed_list().map_or(0, |seeds| seeds.as_slice().len());
    let Some(sample) = stored.iter().max_by_key(size) else { return Ok(Origin::Here) };
    let sample = sample.load()?;
    let signs = runs.iter().filter_map(|run| has_same_cases(run, &sample));
    Ok(match signs.max() {
        Some(true) => Origin::Here,
        Some(false) => Origin::Elsewhere,
        None if project.config.problem.is_some() => Origin::Here,
        None => Origin::Unknown,
    })
}

/// `None` if no seed of both says anything of its case.
fn has_same_cases(file: &Run, stored: &Run) -> Option<bool> {
    let signs = file.results.iter().filter_map(|row| is_same_case(row, stored.get(row.seed)?));
    let signs: Vec<bool> = signs.collect();
    // A feature may agree by chance, and a case may have been edited.
    (!signs.is_empty()).then(|| 2 * signs.iter().filter(|&&is_same| is_same).count() > signs.len())
}

/// By the hashes or, with none, by the target and the features that both have.
fn is_same_case(row: &CaseResult, own: &CaseResult) -> Option<bool> {
    if let Some((hash, own_hash)) = row.case_hash.as_ref().zip(own.case_hash.as_ref()) {
        return Some(hash == own_hash);
    }
    let features = row.features.iter().filter_map(|(name, it)| Some((it, own.features.get(name)?)));
    let shared = features.chain(row.target.zip(own.target));
    shared.map(|(value, own_value)| value == own_value).min()
}
