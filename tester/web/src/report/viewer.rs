//! Finding what there is to see of a case: its standard error, and its replay or its pictures.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use treant_core::model::{CaseResult, Run};
use treant_harness::problem::ahc054::{Folders, Replay};
use treant_harness::problem::picture::Painter;
use treant_harness::project::Project;
use treant_harness::store::history::case_files;

use crate::pages::{Animation, CaseSide, CaseView};

/// What can draw a project's cases.
pub enum Viewer {
    Replays(Folders),
    /// With the reason, if the contest's programs cannot be had.
    Pictures(Result<Box<Painter>>),
    /// Cases are shown in words alone.
    Nothing,
}

impl Viewer {
    /// Folders that are not given are the project's.
    pub fn open(project: &Project, cases: Option<PathBuf>, answers: Option<PathBuf>) -> Self {
        let cases = cases.unwrap_or_else(|| project.in_dir());
        let answers = answers.unwrap_or_else(|| project.out_dir());
        match &project.config.problem {
            None => Self::Replays(Folders { cases, answers }),
            Some(config) => {
                Self::Pictures(Painter::open(config, &project.root, &cases, &answers).map(Box::new))
            }
        }
    }

    /// The text of the case that `row` of `run` ran.
    pub fn input(&self, run: &Run, row: &CaseResult) -> Result<String> {
        match self {
            Self::Replays(folders) => Ok(String::from_utf8(folders.case_of(run, row)?.to_bytes())?),
            Self::Pictures(Ok(painter)) => painter.case_of(run, row),
            Self::Pictures(Err(cause)) => bail!("{cause:#}"),
            Self::Nothing => bail!("the cases of {} are not in this folder", run.label),
        }
    }

    /// Each of `seeds` that one of `runs` has. There are one or two runs.
    pub fn views(&self, runs: &[&Run], seeds: &[u64]) -> Result<BTreeMap<u64, CaseView>> {
        let mut sides: Vec<_> =
            (0..runs.len()).map(|place| sides(runs, place, seeds)).collect::<Result<_>>()?;
        let mut replays = BTreeMap::new();
        match self {
            Self::Replays(folders) => {
                replays = folders.replays(runs, seeds, |place, seed, cause| {
                    if let Some(side) = sides[place].get_mut(&seed) {
                        side.note = Some(format!("No replay: {cause:#}"));
                    }
                })?;
            }
            Self::Pictures(Ok(painter)) => {
                for (run, sides) in runs.iter().zip(&mut sides) {
                    for (seed, picture) in painter.of_run(run, seeds)? {
                        let text = picture.as_ref().map(|picture| &*picture.text);
                        sides.entry(seed).and_modify(|side| side.set_picture(text));
                    }
                }
            }
            Self::Pictures(Err(cause)) => {
                for side in sides.iter_mut().flat_map(BTreeMap::values_mut) {
                    side.set_picture(Err(cause));
                }
            }
            Self::Nothing => {}
        }
        let mut views = BTreeMap::new();
        for &seed in seeds {
            let sides: Vec<_> = sides.iter_mut().filter_map(|sides| sides.remove(&seed)).collect();
            if !sides.is_empty() {
                let replay = replays.get(&seed).map(animation).transpose()?;
                views.insert(
                    seed,
                    CaseView { title: format!("Seed {seed}"), command: None, sides, replay },
                );
            }
        }
        Ok(views)
    }
}

/// A replay as a view. Its first answers are those that `runs` gave on `seed`, and the rest are
/// loose files.
pub fn replay_view(replay: &Replay, runs: &[&Run], seed: Option<u64>) -> Result<CaseView> {
    let mut view = CaseView { title: replay.title.clone(), ..CaseView::default() };
    for (place, label) in replay.labels().enumerate() {
        let stored = match seed {
            Some(seed) if place < runs.len() => sides(runs, place, &[seed])?.remove(&seed),
            _ => None,
        };
        view.sides.push(CaseSide { label: label.into(), ..stored.unwrap_or_default() });
    }
    Ok(CaseView { replay: Some(animation(replay)?), ..view })
}

fn animation(replay: &Replay) -> Result<Animation> {
    let recording = serde_json::to_value(replay.recording())?;
    Ok(Animation { facts: replay.facts(), recording, player: crate::pages::PLAYER })
}

/// How the run at `place` did on each of `seeds` that it has.
fn sides(runs: &[&Run], place: usize, seeds: &[u64]) -> Result<BTreeMap<u64, CaseSide>> {
    let run = runs[place];
    let letter = if runs.len() > 1 { ["A: ", "B: "][place] } else { "" };
    let label = format!("{letter}{}", run.title());
    let side = |&seed: &u64| Some((seed, CaseSide::new(label.clone(), run.get(seed)?)));
    let mut sides: BTreeMap<u64, CaseSide> = seeds.iter().filter_map(side).collect();
    for (seed, files) in case_files(run, seeds)? {
        sides.entry(seed).and_modify(|side| side.set_stderr(&files.stderr));
    }
    Ok(sides)
}
