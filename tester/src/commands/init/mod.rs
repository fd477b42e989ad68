//! `tester init`: from what a folder holds to a `tester.toml` that has been tried on one case.

mod account;
mod args;
mod ask;
mod calls;
mod candidates;
mod choice;
mod contests;
mod cpp;
mod draft;
mod facts;
mod features;
mod folders;
mod package;
mod pahcer;
mod paths;
mod recipe;
mod rehearsal;
mod statement;
mod surprise;
mod survey;
mod tools;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use treant_harness::config::{self, Config};
use treant_harness::problem::external::cases;
use treant_harness::project::Project;
use treant_process::files;

pub use self::args::Args;
pub(super) use self::calls::Calls;
use self::draft::Draft;
use self::facts::Facts;
use self::pahcer::Pahcer;
use self::rehearsal::Rehearsal;
pub(super) use self::rehearsal::rehearse;
pub use self::surprise::surprise;
use self::survey::Survey;
pub(super) use self::tools::Tools;
use super::{Exit, print};
use crate::output::terminal;

/// Writes the file, and says what was found and what was assumed.
pub fn run(args: Args) -> Result<Exit> {
    ensure!(
        args.force || !Path::new(config::FILE).exists(),
        "{} is here already; edit it, or replace it with --force",
        config::FILE
    );
    let survey = Survey::take();
    let pahcer = Pahcer::find(args.from.as_deref())?;
    let mut draft = match pahcer.as_ref().filter(|file| args.from.is_some() || file.has_steps()) {
        Some(file) => file.convert(&args, &survey)?,
        None => detect(&args, &survey)?,
    };
    if let Some(build) = &args.build {
        draft.solver.build = vec![build.0.clone()];
    }
    draft.features = args.features.clone().unwrap_or_default();
    let names_cases = draft.in_dir.is_some();
    draft.in_dir.get_or_insert_with(|| folders::present(&draft.tools.folder));
    folders::keep_to_present(&mut draft);
    let facts = Facts::gather(&args, pahcer.as_ref(), &draft.tools, &survey);

    let mut rehearsal = Rehearsal { calls: draft.calls.clone(), ..Rehearsal::default() };
    if !args.no_check {
        write(&draft, &facts)?;
        rehearsal = rehearse(&Project::open(".", terminal())?, &draft.tools, draft.calls.clone())
            .with_context(|| format!("{} is written, but not checked", config::FILE))?;
        adopt(&mut draft, &rehearsal);
    }
    folders::settle(&mut draft, &rehearsal, names_cases);
    if args.features.is_none() {
        name_features(&mut draft, &rehearsal);
    }
    write(&draft, &facts)?;
    print(plain(&account::account(&draft, &facts, &rehearsal)))?;
    Ok(Exit::Success)
}

fn detect(args: &Args, survey: &Survey) -> Result<Draft> {
    let tools = Tools::find(args.tools.as_deref(), survey)?;
    let calls = Calls::usual(&tools, None)?;
    let solver = match choice::named(args, &tools, survey)? {
        Some(solver) => solver,
        None => choice::likeliest(&tools, survey)?,
    };
    Ok(Draft { tools, calls, solver, ..Draft::default() })
}

fn adopt(draft: &mut Draft, rehearsal: &Rehearsal) {
    draft.calls = rehearsal.calls.clone();
    draft.is_judge_assumed = rehearsal.judge_doubt.is_some();
    draft.notes.extend(rehearsal.judge_doubt.iter().map(|doubt| format!("Take care: {doubt}.")));
    draft.notes.extend(rehearsal.gen_fault.iter().map(|fault| {
        format!(
            "Only the cases that are there will be used, as no way of calling gen worked: {fault}"
        )
    }));
}

fn name_features(draft: &mut Draft, rehearsal: &Rehearsal) {
    let stored = || cases::read(survey::entries(draft.in_dir.as_ref()?).first()?).ok();
    let case = rehearsal.cases.first().map(|(_, case)| case.clone()).or_else(stored);
    if let Some((names, source)) =
        features::find(&draft.tools.folder, case.as_deref().map(cases::first_line))
    {
        draft.features = names;
        draft.features_source = Some(source);
    }
}

fn write(draft: &Draft, facts: &Facts) -> Result<()> {
    let (text, path) = (draft.to_toml(facts), Path::new(config::FILE));
    Config::parse(&text, path).context("these settings would not load, so nothing was written")?;
    files::replace(path, text.as_bytes())
}

/// `text` with nothing in it that a terminal would act on: it holds file names and programs' words.
pub(super) fn plain(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}
