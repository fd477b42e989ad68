//! Gathering what the view of one case shows.

use std::collections::HashMap;

use anyhow::{Context, Result};
use treant_core::model::{CaseResult, Run, same_case};
use treant_harness::problem::Scene;
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;

use super::response::Author;
use super::sandboxes::{Files, PAGE, Sandboxes};
use crate::dashboard::{CaseFacts, RunAnswer, RunLabel};
use crate::pages::CaseView;

pub const PLAYER: &str = crate::pages::PLAYER;

/// The last run's result on `seed`, or another's if it has none. With no seed, its first result.
fn result_on<'a>(runs: &'a [Run], seed: Option<&str>) -> Result<&'a CaseResult> {
    let Some(seed) = seed else {
        let first = runs.iter().rev().find_map(|run| run.results.first());
        return first.context("this run has no results yet");
    };
    let seed: u64 = seed.parse().ok().with_context(|| format!("`{seed}` is not a seed"))?;
    let found = runs.iter().rev().find_map(|run| run.get(seed));
    found.with_context(|| format!("no run on screen has seed {seed}"))
}

/// `stored` are all the project's runs.
pub fn facts(
    project: &Project,
    runs: &[Run],
    seed: Option<&str>,
    stored: &[StoredRun],
) -> Result<CaseFacts> {
    let shown = result_on(runs, seed)?;
    let answers = runs.iter().map(|run| answer(project, run, shown.seed)).collect();
    let by_id: HashMap<&String, &StoredRun> = stored.iter().map(|run| (&run.id, run)).collect();
    let results = project.store.results_on(shown.seed)?;
    // Another generator gives the seed another case, and another judge the case another score.
    let history = results
        .iter()
        .filter(|past| same_case(&past.result, shown) && past.result.judge == shown.judge)
        .filter_map(|past| Some((*by_id.get(&past.run)?, &past.result)));
    Ok(CaseFacts::new(shown.seed, runs, answers, &history.collect::<Vec<_>>()))
}

fn answer(project: &Project, run: &Run, seed: u64) -> RunAnswer {
    let read = || {
        run.get(seed).with_context(|| format!("this run has no seed {seed}"))?;
        let entry = run.stored.clone().context("this run is not stored")?;
        let stored = project.store.history.stored(entry);
        let (_, files) = stored.case_files(&[seed])?.pop().context(stored.pruned("answers"))?;
        anyhow::Ok(String::from_utf8_lossy(&files.answer).into_owned())
    };
    let text = read();
    let note = text.as_ref().err().map(|error| format!("No answer: {error:#}"));
    RunAnswer { run: RunLabel::of_run(run), text: text.ok(), note }
}

/// Each picture is replaced by the address at which a frame can load it.
pub fn picture(
    project: &Project,
    runs: &[Run],
    seed: Option<&str>,
    sandboxes: &Sandboxes,
) -> Result<CaseView> {
    let seed = result_on(runs, seed)?.seed;
    let mut scene = Scene::of(&Vec::from_iter(runs), &[], &[seed])?.remove(0);
    project.viewer(None, None).draw(&mut scene)?;
    let mut view = CaseView::new(scene);
    for side in &mut view.sides {
        let keep = |html: String| Files::from([(PAGE.into(), html.into())]);
        side.picture = side.picture.take().map(|html| sandboxes.add(Author::Picture, keep(html)));
    }
    Ok(view)
}

/// The text of the case that `runs` played.
pub fn input(project: &Project, runs: &[Run], seed: Option<&str>) -> Result<String> {
    let row = result_on(runs, seed)?;
    let run = runs.iter().rfind(|run| run.get(row.seed).is_some()).context("no run has it")?;
    project.viewer(None, None).case_of(run, row)
}
