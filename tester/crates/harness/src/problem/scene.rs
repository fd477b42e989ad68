//! One case with one answer or two, and all that there is to see of them.

use std::path::Path;

use anyhow::Result;
use treant_core::model::{CaseFiles, CaseResult, Run};

use super::{Animation, Answer, Drawing};
use crate::store::history::case_files;

/// A [`Viewer`](super::Viewer) fills in what is missing, and draws it.
#[derive(Default)]
pub struct Scene<'a> {
    pub title: String,
    pub seed: u64,
    pub case: Option<String>,
    pub panels: Vec<Panel<'a>>,
    pub animation: Option<Animation>,
}

/// One answer in a scene.
#[derive(Default)]
pub struct Panel<'a> {
    pub label: String,
    pub run: Option<&'a Run>,
    pub result: Option<&'a CaseResult>,
    /// The file that the user named for the answer.
    pub path: Option<&'a Path>,
    pub answer: Option<Vec<u8>>,
    pub stderr: Option<Vec<u8>>,
    /// `None` until a viewer has tried.
    pub drawing: Option<Result<Drawing>>,
}

impl<'a> Scene<'a> {
    pub fn new(seed: u64) -> Self {
        Self { title: format!("Seed {seed}"), seed, ..Self::default() }
    }

    /// A scene for each of `seeds`. Its panels are those of the `runs` that have the seed, and then
    /// those of the answer `files`. There are two runs and files at most.
    pub fn of(runs: &[&'a Run], files: &[&'a Path], seeds: &[u64]) -> Result<Vec<Self>> {
        let label = |place: usize, name: String| match runs.len() + files.len() {
            1 => name,
            _ => format!("{}: {name}", ["A", "B"][place]),
        };
        let mut scenes = Vec::from_iter(seeds.iter().map(|&seed| Self::new(seed)));
        for (place, &run) in runs.iter().enumerate() {
            let mut stored = case_files(run, seeds)?;
            for scene in &mut scenes {
                let Some(result) = run.get(scene.seed) else { continue };
                let panel =
                    Panel::new(label(place, run.title()), result, stored.remove(&scene.seed));
                scene.panels.push(Panel { run: Some(run), ..panel });
            }
        }
        for scene in &mut scenes {
            for (place, &path) in files.iter().enumerate() {
                let label = label(runs.len() + place, path.display().to_string());
                scene.panels.push(Panel { label, path: Some(path), ..Panel::default() });
            }
        }
        Ok(scenes)
    }

    /// The answers that could be drawn.
    pub fn answers(&self) -> Vec<Answer<'_>> {
        let drawn = self.panels.iter().filter(|panel| panel.drawn().is_some());
        drawn.filter_map(|panel| Some(panel.with_answer(panel.answer.as_ref()?))).collect()
    }
}

impl<'a> Panel<'a> {
    pub fn new(label: String, result: &'a CaseResult, files: Option<CaseFiles>) -> Self {
        let (answer, stderr) = files.map(|files| (files.answer, files.stderr)).unzip();
        Self { label, result: Some(result), answer, stderr, ..Self::default() }
    }

    pub fn drawn(&self) -> Option<&Drawing> {
        self.drawing.as_ref()?.as_ref().ok()
    }

    /// Why a viewer could not draw it.
    pub fn trouble(&self) -> Option<&anyhow::Error> {
        self.drawing.as_ref()?.as_ref().err()
    }

    pub(super) fn with_answer<'b>(&'b self, text: &'b [u8]) -> Answer<'b> {
        Answer { label: &self.label, text, result: self.result }
    }
}
