//! Converting a pahcer project.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::Args;
use super::draft::{Draft, Found};
use super::paths;
use super::solver::Recipe;
use super::step::Step;
use super::tools::Tools;
use crate::config::{ScorePattern, spelling};
use crate::model::Objective;
use crate::problem::external::cases;
use crate::util::files;

/// What pahcer calls its file.
pub const FILE: &str = "pahcer_config.toml";
/// pahcer's usual pattern, which finds no score that ours does not.
const USUAL_REGEX: &str = r"(?m)^\s*Score\s*=\s*(?P<score>\d+)\s*$";
const CASE_NAME: &str = "{SEED04}.txt";

#[derive(Deserialize)]
struct Settings {
    problem: Problem,
    test: Test,
}

#[derive(Deserialize)]
struct Problem {
    problem_name: Option<String>,
    objective: Objective,
    score_regex: Option<String>,
}

#[derive(Deserialize)]
struct Test {
    start_seed: u64,
    /// One past the last.
    end_seed: u64,
    #[serde(default)]
    threads: u16,
    #[serde(default)]
    compile_steps: Vec<Step>,
    test_steps: Vec<Step>,
}

pub fn convert(path: &Path, args: &Args) -> Result<Draft> {
    let Settings { problem, test } = spelling::parse(&files::read_text(path, 1)?, path, |_| &[])?;
    let convert = || {
        ensure!(test.start_seed < test.end_seed, "`end_seed` must be above `start_seed`");
        let mut draft = convert_steps(&test, args)?;
        draft.name = problem.problem_name;
        draft.objective = Some(Found::given(problem.objective));
        draft.score_regex = problem.score_regex.filter(|regex| regex != USUAL_REGEX);
        if let Some(regex) = draft.score_regex.clone() {
            ScorePattern::try_from(regex).map_err(|cause| anyhow!("`score_regex`: {cause}"))?;
        }
        draft.seeds = Some(format!("{}-{}", test.start_seed, test.end_seed - 1));
        draft.jobs = Some(test.threads).filter(|&threads| threads > 0);
        Ok(draft)
    };
    convert().with_context(|| path.display().to_string())
}

fn convert_steps(test: &Test, args: &Args) -> Result<Draft> {
    let steps = &test.test_steps;
    let playing = steps.iter().find(|step| step.stdin.is_some());
    let playing = playing.context("no test step reads a case from `stdin`")?;
    let mut command = playing.direct();
    let is_tester =
        |word: &String| Path::new(word).file_stem().is_some_and(|stem| stem == "tester");
    let tester =
        command.iter().take(2).position(is_tester).filter(|place| place + 1 < command.len());
    let mut later = steps.iter().skip_while(|&step| !std::ptr::eq(step, playing)).skip(1);
    let scoring = later.find_map(|step| Some((step, batch_judge(step, playing)?)));
    let scoring = scoring.filter(|_| tester.is_none());
    let judging =
        if tester.is_some() { Some(playing) } else { scoring.as_ref().map(|found| found.0) };
    let tools = match (&args.tools, judging.and_then(tools_of)) {
        (None, Some(folder)) => Tools::package(&folder),
        (named, _) => Tools::find(named.as_deref()).or_else(|error| match judging {
            Some(_) if named.is_none() => Ok(Tools::at(Path::new("tools"))),
            _ => Err(error),
        })?,
    };

    let mut notes = Vec::new();
    if tools.is_awaited {
        notes.push(format!("Unpack the contest's tools as {}/ first.", tools.folder.display()));
    }
    let judge = match (tester, scoring) {
        (Some(place), _) => command.drain(..=place).collect(),
        (None, Some((_, judge))) => judge,
        (None, None) => {
            notes.push("No step called a judge. A solver's own score never counts here.".into());
            tools
                .program("vis")
                .context("no test step calls a judge, and the tools have no `vis`")?
        }
    };
    let solver = match Recipe::chosen(args, &tools.folder)? {
        Some(solver) => solver,
        None => {
            let cargo = playing.cargo_run().filter(|_| tester.is_none());
            recipe(
                command,
                cargo,
                if args.build.is_some() { &[] } else { &test.compile_steps },
                &tools,
            )?
        }
    };
    let is_used = |step: &Step| {
        [Some(playing), judging].into_iter().flatten().any(|used| std::ptr::eq(step, used))
    };
    let unused = steps.iter().filter(|step| !is_used(step));
    notes.extend(unused.map(|step| format!("Left out the test step `{}`.", step.shown())));

    let is_interactive = tester.is_some();
    let mut draft = Draft { tools, judge, is_interactive, solver, ..Draft::default() };
    (draft.in_dir, draft.out_dir) =
        (folder_of_cases(&playing.stdin), folder_of_cases(&playing.stdout));
    match &draft.in_dir {
        Some(folder) => {
            notes.extend(cases::misnamed(folder).map(|doubt| format!("Take care: {doubt}.")))
        }
        None => notes.push(format!("`stdin` does not end in {CASE_NAME}, so cases go in in/.")),
    }
    draft.notes = notes;
    Ok(draft)
}

/// The command of a step that is given the answer of `playing`, with its files as placeholders.
fn batch_judge(step: &Step, playing: &Step) -> Option<Vec<String>> {
    let placed = |word: String| {
        let is = |stream: &Option<PathBuf>| {
            stream.as_deref().map(paths::program).as_ref() == Some(&word)
        };
        match (is(&playing.stdin), is(&playing.stdout)) {
            (true, _) => "{in}".into(),
            (_, true) => "{out}".into(),
            _ => word,
        }
    };
    let mut judge: Vec<String> = step.direct().into_iter().map(placed).collect();
    let is_usable =
        judge.contains(&"{out}".into()) && !judge.iter().any(|word| word.contains("{SEED"));
    if judge.ends_with(&paths::words(["{in}", "{out}"])) {
        judge.truncate(judge.len() - 2);
    }
    is_usable.then_some(judge)
}

/// The cargo package that a judge comes from.
fn tools_of(judging: &Step) -> Option<PathBuf> {
    let package = judging.direct().into_iter().next()?.rsplit_once("target/release/")?.0.into();
    Some(package)
}

fn folder_of_cases(stream: &Option<PathBuf>) -> Option<PathBuf> {
    let path = stream.as_ref().filter(|path| path.ends_with(CASE_NAME))?;
    Some(paths::tidy(files::folder_of(path)))
        .filter(|folder| !paths::word(folder).contains("{SEED"))
}

fn recipe(
    run: Vec<String>,
    cargo: Option<super::step::CargoRun>,
    compile_steps: &[Step],
    tools: &Tools,
) -> Result<Recipe> {
    if let Some(word) = run.iter().find(|word| word.contains("{SEED")) {
        bail!("the solver is given `{word}`, but here it is not told its seed; name it after `--`");
    }
    if let Some(cargo) = cargo {
        let mut recipe =
            Recipe::of_package(&cargo.package.join("Cargo.toml"), cargo.binary, &tools.folder)?;
        recipe.build.iter_mut().for_each(|build| build.extend(cargo.flags.clone()));
        recipe.run.extend(cargo.args);
        return Ok(recipe);
    }
    let builds_tools = |step: &Step| {
        let manifest = paths::program(&tools.folder.join("Cargo.toml"));
        let is_apart = tools.folder != Path::new(".");
        step.program == "cargo"
            && is_apart
            && (step.folder() == tools.folder || step.direct().contains(&manifest))
    };
    let (mut run, mut build) = (run, Vec::new());
    let written = run[0].clone();
    for step in compile_steps.iter().filter(|step| !builds_tools(step)) {
        // pahcer moves the binary aside to keep it from later builds; runs here copy it anyway.
        match (step.program.as_str(), &step.direct()[1..]) {
            ("rm", [.., target]) if paths::program(Path::new(target)) == written => {}
            ("mv" | "cp", [.., source, target]) if paths::program(Path::new(target)) == written => {
                run[0] = paths::program(Path::new(source));
            }
            _ => build.push(step.compile()?),
        }
    }
    Ok(Recipe { build, ..Recipe::of_command(run) })
}
