//! `tester init`: from what a folder holds, or from a pahcer project, to a `tester.toml`.

mod args;
mod clues;
mod draft;
mod pahcer;
mod paths;
mod solver;
mod step;
mod tools;

use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use self::args::Args;
use self::clues::Clues;
use self::draft::{Draft, Found};
use self::solver::Recipe;
use self::tools::Tools;
use super::{Exit, print};
use crate::config::{self, Config};
use crate::problem::external::cases;
use crate::util::files;

/// Writes the file, and says what was found and what was guessed.
pub fn run(args: Args) -> Result<Exit> {
    let path = Path::new(config::FILE);
    ensure!(
        args.force || !path.exists(),
        "{} is here already; edit it, or replace it with --force",
        config::FILE
    );
    let mut draft = match &args.from {
        Some(file) => pahcer::convert(file, &args)?,
        None => detect(&args)?,
    };
    if let Some(build) = &args.build {
        draft.solver.build = vec![build.0.clone()];
    }
    let clues = Clues::gather(&draft.tools.folder);
    let objective = args.objective.map(Found::given).or(draft.objective.take());
    let time_limit = args.time_limit.map(|limit| Found::given(limit.as_secs_f64()));
    let features = args.features.clone().map(Found::given);
    let facts = draft::Facts {
        objective: objective.unwrap_or_else(|| clues.objective()),
        time_limit: time_limit.unwrap_or_else(|| clues.time_limit()),
        features: features.unwrap_or_else(|| clues.features()),
    };
    let text = draft.to_toml(&facts);
    Config::parse(&text, path).context("these settings would not load, so nothing was written")?;
    files::replace(path, text.as_bytes())?;
    print(draft.account(&facts))?;
    Ok(Exit::Success)
}

fn detect(args: &Args) -> Result<Draft> {
    let tools = Tools::find(args.tools.as_deref())?;
    let (judge, is_interactive) = tools.judge()?;
    let solver =
        Recipe::chosen(args, &tools.folder)?.map_or_else(|| Recipe::find(&tools.folder), Ok)?;
    let mut draft = Draft { tools, judge, is_interactive, solver, ..Draft::default() };
    let cases = draft.tools.folder.join("in");
    match cases::misnamed(&cases) {
        Some(doubt) => draft.notes.push(format!("Cases will be made by seed in in/: {doubt}.")),
        None => draft.in_dir = Some(cases),
    }
    if Path::new(pahcer::FILE).exists() {
        let advice = format!("`tester init --force --from {}` converts it", pahcer::FILE);
        draft.notes.push(format!("This is also a pahcer project; {advice}."));
    }
    Ok(draft)
}
