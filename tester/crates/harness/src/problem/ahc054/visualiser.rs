//! Finding the case and the answer behind a row of results. A replay of another game would mislead,
//! so each is checked against the row.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use treant_core::hash::short_hash;
use treant_core::model::{CaseResult, Run, Score, Verdict, same_hash};
use treant_seeds::file_name;
use treant_tools::{Case, replay};

use super::{Answer, NAME, Replay, read_answer, read_case};
use crate::store::history::case_files;

/// Where cases and loose answers are looked for.
pub struct Folders {
    pub cases: PathBuf,
    pub answers: PathBuf,
}

impl Folders {
    /// The seed's case file or, with none, the contest's case.
    pub fn case(&self, seed: u64) -> Result<Case> {
        let path = self.cases.join(file_name(seed));
        if path.exists() { read_case(&path) } else { Ok(treant_gen::generate(seed)) }
    }

    /// Where the seed's answer is, outside the history.
    pub fn answer_path(&self, seed: u64) -> PathBuf {
        self.answers.join(file_name(seed))
    }

    /// The replay of each of `seeds` whose game is found in some run. `on_missing` is told the
    /// run's place, the seed and the cause for each game that is not.
    pub fn replays(
        &self,
        runs: &[&Run],
        seeds: &[u64],
        mut on_missing: impl FnMut(usize, u64, anyhow::Error),
    ) -> Result<BTreeMap<u64, Replay>> {
        let mut found = BTreeMap::<u64, (Case, Vec<Answer>)>::new();
        for (place, run) in runs.iter().enumerate() {
            for (seed, game) in self.games(run, seeds)? {
                let added = game.and_then(|(case, answer)| {
                    let (shown, answers) =
                        found.entry(seed).or_insert_with(|| (case.clone(), vec![]));
                    ensure!(*shown == case, "seed {seed} is a different case in the two runs");
                    answers.push(if runs.len() > 1 { answer.lettered(place) } else { answer });
                    Ok(())
                });
                added.unwrap_or_else(|cause| on_missing(place, seed, cause));
            }
        }
        let replay =
            |(seed, (case, answers))| (seed, Replay::new(format!("Seed {seed}"), case, answers));
        Ok(found.into_iter().map(replay).collect())
    }

    /// For each of `seeds` that `run` has, the game that it played or why that cannot be found.
    pub fn games(&self, run: &Run, seeds: &[u64]) -> Result<BTreeMap<u64, Result<(Case, Answer)>>> {
        let mut stored = case_files(run, seeds)?;
        let games = seeds.iter().filter_map(|&seed| run.get(seed)).map(|row| {
            let answer = stored.remove(&row.seed).map(|files| files.answer);
            (row.seed, self.game(run, row, answer))
        });
        Ok(games.collect())
    }

    fn game(&self, run: &Run, row: &CaseResult, stored: Option<Vec<u8>>) -> Result<(Case, Answer)> {
        let problem = run.stored.as_ref().map_or(NAME, |run| &run.info.record.problem);
        ensure!(problem == NAME, "it is a run of another problem, {problem}");
        let (path, is_stored) = (self.answer_path(row.seed), stored.is_some());
        let text = stored.map_or_else(|| read_answer(&path), Ok)?;
        // Only now, so that no case is made for results that have no answer.
        let case = self.case_of(run, row)?;
        let outcome = replay(&case, &text);
        let agrees = match outcome {
            _ if is_stored && !row.is_accepted() => true,
            Ok(score) => Score::from(u64::from(score)) == row.score,
            // Any file fails on any case, so a 0 proves nothing unless the case is known.
            Err(_) => !row.is_accepted() && row.case_hash.is_some(),
        };
        let source =
            if is_stored { "the stored answer".into() } else { path.display().to_string() };
        ensure!(agrees, "{source} does not replay to the score of {}", row.score);

        let is_plain_from_answer =
            row.is_accepted() || (row.verdict == Verdict::WrongAnswer && outcome.is_err());
        let failure = (!is_plain_from_answer).then(|| match &row.reason {
            Some(reason) => format!("{}, {reason}", row.verdict),
            None => row.verdict.to_string(),
        });
        Ok((case, Answer { label: run.title(), text, failure }))
    }

    /// The case that `row` of `run` ran.
    pub fn case_of(&self, run: &Run, row: &CaseResult) -> Result<Case> {
        let Some(hash) = &row.case_hash else { return self.case(row.seed) };
        let own_folder = run.stored.iter().map(|stored| &stored.info.request.in_dir);
        let paths = own_folder.chain([&self.cases]).map(|folder| folder.join(file_name(row.seed)));
        let on_disk = paths.filter_map(|path| read_case(&path).ok());
        let mut cases = on_disk.chain(std::iter::once_with(|| treant_gen::generate(row.seed)));
        cases.find(|case| same_hash(&short_hash(&case.to_bytes()), hash)).with_context(|| {
            let path = self.cases.join(file_name(row.seed));
            format!("neither {} nor the contest's case is the AHC054 case it ran", path.display())
        })
    }
}
