//! Finding the case and the answer behind a row of results. A picture of another answer would
//! mislead, so both are checked against the row.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use treant_core::model::{CaseResult, Run, hashes_agree};
use treant_process::{Scratch, files};
use treant_seeds::file_name;

use super::{MAX_MIB, Painter, Picture, cases};
use crate::events::Events;
use crate::problem::external::External;
use crate::problem::{Problem, ProblemFolders};
use crate::store::history::case_files;

impl Painter {
    /// For each of `seeds` that `run` has, the picture of its answer or why there is none.
    pub fn of_run(&self, run: &Run, seeds: &[u64]) -> Result<BTreeMap<u64, Result<Picture>>> {
        let stored = case_files(run, seeds)?;
        let pictures = seeds.par_iter().filter_map(|&seed| run.get(seed)).map(|row| {
            let answer = stored.get(&row.seed).map(|files| &files.answer[..]);
            (row.seed, self.of_row(run, row, answer))
        });
        Ok(pictures.collect())
    }

    fn of_row(&self, run: &Run, row: &CaseResult, stored: Option<&[u8]>) -> Result<Picture> {
        let case = self.case_of(run, row)?;
        if let Some(answer) = stored {
            return self.draw(row.seed, &case, answer);
        }
        let path = self.out_dir.join(file_name(row.seed));
        let answer = files::read(&path, MAX_MIB).context("its answer is not stored")?;
        let picture = self.draw(row.seed, &case, &answer)?;
        ensure!(
            row.is_accepted() && picture.score == Some(row.score),
            "its answer is not stored, and {} is not seen to score {}",
            path.display(),
            row.score
        );
        Ok(picture)
    }

    /// The text of the case that `row` ran. One that is missing is made again.
    pub fn case_of(&self, run: &Run, row: &CaseResult) -> Result<String> {
        let is_it =
            |case: &String| hashes_agree(Some(&cases::hash(case)), row.case_hash.as_deref());
        let own = run.stored.iter().map(|stored| self.root.join(&stored.info.request.in_dir));
        let paths = own.chain([self.in_dir.clone()]).map(|folder| folder.join(file_name(row.seed)));
        let on_disk = paths.filter_map(|path| cases::read(&path).ok());
        let mut cases =
            on_disk.chain(std::iter::once_with(|| self.generate(row.seed).ok()).flatten());
        cases.find(is_it).with_context(|| {
            let path = self.in_dir.join(file_name(row.seed));
            format!(
                "{} is missing or is not the case that it ran, and `gen` does not make that",
                path.display()
            )
        })
    }

    /// The text of the seed's case, from its file or else from `gen`.
    pub fn case(&self, seed: u64) -> Result<String> {
        let path = self.in_dir.join(file_name(seed));
        if path.exists() || self.config.generator.is_none() {
            return cases::read(&path);
        }
        self.generate(seed)
    }

    fn generate(&self, seed: u64) -> Result<String> {
        let scratch = Scratch::new()?;
        let folder: &Path = scratch.path();
        let folders = ProblemFolders {
            root: &self.root,
            in_dir: folder,
            cache: folder,
            events: &Events::default(),
        };
        External::open_built(&self.config, folders)?.prepare(&[seed])?;
        cases::read(&folder.join(file_name(seed)))
    }
}
