//! One case with one answer or two, and all that there is to see of them.

use std::path::Path;

use anyhow::{Result, ensure};
use treant_core::model::{CaseFiles, CaseResult, Objective, Run, Score, same_case};
use treant_core::trace::{Trace, Traces};

use super::{Animation, Drawing};
use crate::store::history::case_files;

/// A [`Viewer`](super::Viewer) fills in what is missing, and draws it.
#[derive(Default)]
pub struct Scene<'a> {
    pub title: String,
    pub seed: u64,
    pub objective: Objective,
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
    /// Drawing takes it.
    pub answer: Option<Vec<u8>>,
    /// Without its series.
    pub stderr: Option<Vec<u8>>,
    pub trace: Option<Trace>,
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
        let variables = Run::told_apart(runs);
        for (place, &run) in runs.iter().enumerate() {
            let name = format!("{} {}", run.title(), variables[place]).trim_end().to_string();
            let mut stored = case_files(run, seeds)?;
            for scene in &mut scenes {
                let Some(result) = run.get(scene.seed) else { continue };
                let seed = scene.seed;
                let mut others = scene.panels.iter().flat_map(|panel| panel.result);
                let is_one_case = others.all(|other| same_case(other, result));
                ensure!(is_one_case, "seed {seed} is a different case in the two runs");
                let panel = Panel::new(label(place, name.clone()), result, stored.remove(&seed));
                scene.objective = run.objective;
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
}

impl<'a> Panel<'a> {
    pub fn new(label: String, result: &'a CaseResult, files: Option<CaseFiles>) -> Self {
        let mut panel = Self { label, result: Some(result), ..Self::default() };
        if let Some(files) = files {
            let (trace, stderr) = Trace::split(&files.stderr);
            panel.trace = trace;
            panel.stderr = Some(stderr.into());
            panel.answer = Some(files.answer);
        }
        panel
    }

    pub fn drawn(&self) -> Option<&Drawing> {
        self.drawing.as_ref()?.as_ref().ok()
    }

    /// Its run's score, or else the visualiser's.
    pub fn score(&self) -> Option<Score> {
        self.result.map(|row| row.score).or_else(|| self.drawn()?.score)
    }

    /// Its series, as those of a run of one case.
    pub fn traces(&self, objective: Objective) -> Traces {
        Traces { objective, cases: Vec::from_iter(self.result.cloned().zip(self.trace.clone())) }
    }

    /// Why a viewer could not draw it.
    pub fn trouble(&self) -> Option<&anyhow::Error> {
        self.drawing.as_ref()?.as_ref().err()
    }
}
