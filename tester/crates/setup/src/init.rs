//! From what a folder holds to a `tester.toml` that has been tried on one case.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use treant_core::model::{Measure, Objective};
use treant_harness::config::{Config, FILE, FeatureNames, Words};
use treant_harness::events::Events;
use treant_harness::language::fitted;
use treant_harness::problem::external::cases;
use treant_harness::project::Project;
use treant_process::files;

use crate::calls::ToolCalls;
use crate::check::{CheckReport, check_from};
use crate::draft::Draft;
use crate::facts::ContestFacts;
use crate::pahcer::PahcerFile;
use crate::survey::{self, Survey};
use crate::tools::Tools;
use crate::{choice, features, folders, judge_flags};

/// What the user says about the folder. Whatever is left empty is looked for there.
pub struct InitOptions<'a> {
    pub pahcer_file: Option<PathBuf>,
    pub objective: Option<Objective>,
    pub measure: Option<Measure>,
    pub time_limit: Option<Duration>,
    /// Whether one failed case makes a submission 0.
    pub all_or_nothing: bool,
    pub features: Option<FeatureNames>,
    pub tools: Option<PathBuf>,
    /// A source or project file, a folder, or the name of a cargo binary.
    pub solver: Option<PathBuf>,
    pub build: Option<Words>,
    pub run: Vec<String>,
    pub no_check: bool,
    /// Whether `tester.toml` may be replaced.
    pub force: bool,
    /// Puts a question to the user. `None` is no answer.
    pub answer: &'a dyn Fn(&str) -> Option<String>,
}

impl InitOptions<'_> {
    /// Asks until `read` takes the answer, or there is none.
    pub(crate) fn ask<T>(&self, question: &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        std::iter::from_fn(|| (self.answer)(question)).find_map(|answer| read(&answer))
    }
}

/// What was written, and on what evidence.
pub struct Setup {
    pub draft: Draft,
    pub facts: ContestFacts,
    pub report: CheckReport,
}

/// Writes `tester.toml`. A check that fails is no error.
pub fn init(options: &InitOptions, events: &Events) -> Result<Setup> {
    let is_free = options.force || !Path::new(FILE).exists();
    ensure!(is_free, "{FILE} is here already; edit it, or replace it with --force");
    let survey = Survey::take();
    let pahcer = PahcerFile::find(options.pahcer_file.as_deref())?;
    let says_how = |file: &&PahcerFile| options.pahcer_file.is_some() || file.roles().is_some();
    let mut draft = match pahcer.as_ref().filter(says_how) {
        Some(file) => file.convert(options, &survey).context(file.path.display().to_string())?,
        None => detect(options, &survey)?,
    };
    // What the user has typed stays as it is.
    match &options.build {
        Some(build) => draft.solver.build = vec![build.0.clone()],
        None => draft.solver.fit_build(),
    }
    if options.run.is_empty() {
        draft.solver.run = fitted(&draft.solver.run, Path::new("."));
    }
    draft.solver.env = judge_flags::variables(&survey);
    draft.features = options.features.clone().unwrap_or_default();
    let names_cases = draft.in_dir.is_some();
    draft.in_dir.get_or_insert_with(|| folders::present(&draft.tools.folder));
    folders::keep_to_present(&mut draft);
    let facts = ContestFacts::gather(options, pahcer.as_ref(), &draft.tools, &survey);

    let mut report = CheckReport { calls: draft.calls.clone(), ..CheckReport::default() };
    if !options.no_check {
        write(&draft, &facts)?;
        let project = Project::open(".", events.clone())?;
        report = check_from(&project, &draft.tools, draft.calls.clone())
            .with_context(|| format!("{FILE} is written, but not checked"))?;
        adopt(&mut draft, &report);
    }
    folders::settle(&mut draft, &report, names_cases);
    if options.features.is_none() {
        name_features(&mut draft, &report);
    }
    write(&draft, &facts)?;
    Ok(Setup { draft, facts, report })
}

fn detect(options: &InitOptions, survey: &Survey) -> Result<Draft> {
    let tools = Tools::find(options.tools.as_deref(), survey)?;
    let calls = ToolCalls::usual(&tools, None)?;
    let solver = match choice::named(options, &tools, survey)? {
        Some(solver) => solver,
        None => choice::likeliest(options, &tools, survey)?,
    };
    Ok(Draft { tools, calls, solver, ..Draft::default() })
}

fn adopt(draft: &mut Draft, report: &CheckReport) {
    draft.calls = report.calls.clone();
    draft.is_judge_assumed = report.judge_doubt.is_some();
    draft.notes.extend(report.judge_doubt.iter().map(|doubt| format!("Take care: {doubt}.")));
    draft.notes.extend(report.figures_doubt().map(|doubt| format!("Take care: {doubt}.")));
    draft.notes.extend(report.gen_fault.iter().map(|fault| {
        format!(
            "Only the cases that are there will be used, as no way of calling gen worked: {fault}"
        )
    }));
}

fn name_features(draft: &mut Draft, report: &CheckReport) {
    let stored = || cases::read(survey::entries(draft.in_dir.as_ref()?).first()?).ok();
    let case = report.cases.first().map(|(_, case)| case.clone()).or_else(stored);
    let heading = case.as_deref().map(cases::first_line);
    if let Some((names, source)) = features::find(&draft.tools.folder, heading) {
        draft.features = names;
        draft.features_source = Some(source);
    }
}

fn write(draft: &Draft, facts: &ContestFacts) -> Result<()> {
    let text = draft.to_toml(facts);
    let path = Path::new(FILE);
    Config::parse(&text, path).context("these settings would not load, so nothing was written")?;
    files::replace(path, text.as_bytes())
}
