//! `tester vis`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use treant_tools::Case;

use super::{Exit, print};
use crate::commands::project::Project;
use crate::model::Run;
use crate::output::pages;
use crate::problem::ahc054::{Answer, Folders, Replay, read_answer, read_case};

/// Write the replay of an AHC054 game as one HTML file, or one turn as SVG
#[derive(clap::Args)]
#[command(override_usage = "tester vis [OPTIONS] IN OUT [OUT]
       tester vis [OPTIONS] --seed N [--run RUN]... [OUT]...")]
#[command(after_help = "Examples:
  tester vis in/0000.txt out/0000.txt
  tester vis --seed 412
  tester vis --seed 412 --run latest~1 --run latest
  tester vis --seed 412 --turn 300 -o turn-300.svg")]
pub struct Args {
    /// The case, then one answer or two; with --seed, only answers
    #[arg(value_name = "FILE", required_unless_present = "seed")]
    files: Vec<PathBuf>,
    /// Play this seed's case, by default with the answer of the latest run that has it
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Take an answer from this stored run, results file or git revision; twice for two
    #[arg(long = "run", value_name = "RUN", requires = "seed")]
    runs: Vec<String>,
    /// The folder of cases [default: in]
    #[arg(long = "in", value_name = "DIR", requires = "seed")]
    in_dir: Option<PathBuf>,
    /// The folder of answers, to be used before the latest run [default: out]
    #[arg(long = "out", value_name = "DIR", requires = "seed")]
    out_dir: Option<PathBuf>,
    /// The turn to show [default: the first in a page, the last in a picture]
    #[arg(long, value_name = "N")]
    turn: Option<u32>,
    /// The file to write; a name that ends in .svg gets one turn
    #[arg(short, long, value_name = "FILE", default_value = "replay.html")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    let is_picture = pages::check_extension(&args.output, &["html", "svg"])? == "svg";
    let replay = match (args.seed, &args.files[..]) {
        (Some(seed), _) => of_seed(seed, &args)?,
        (None, [case, answers @ ..]) if matches!(answers.len(), 1 | 2) => {
            let (title, case) = (case.display().to_string(), read_case(case)?);
            side_by_side(title, case, answers.iter().map(loose_answer).collect::<Result<_>>()?)
        }
        _ => bail!("give a case and one answer or two, or use --seed"),
    };
    let last_turn = replay.last_turn();
    let turn = args.turn.unwrap_or(if is_picture { last_turn } else { 0 });
    ensure!(turn <= last_turn, "--turn is {turn}, but the last turn is {last_turn}");
    let file = if is_picture { replay.picture(turn)? } else { pages::replay(&replay, turn)? };
    pages::save(&args.output, &file)?;
    print(replay.summary())?;
    Ok(Exit::Success)
}

fn of_seed(seed: u64, args: &Args) -> Result<Replay> {
    ensure!(args.runs.len() + args.files.len() <= 2, "at most two answers can stand side by side");
    let project = Project::open()?;
    let folders = project.for_pages(args.in_dir.clone(), args.out_dir.clone()).folders;
    let named = args.runs.iter().map(|name| project.store.resolve(name));
    let mut runs = named.collect::<Result<Vec<Run>>>()?;
    for run in &mut runs {
        project.store.link_to_history(run)?;
    }
    if runs.is_empty() && args.files.is_empty() && args.out_dir.is_none() {
        runs.extend(latest_with(seed, &project)?);
    }

    let games = runs.iter().map(|run| game(seed, run, &folders));
    let (mut cases, mut answers): (Vec<Case>, Vec<Answer>) = games.collect::<Result<_>>()?;
    cases.dedup();
    ensure!(cases.len() < 2, "seed {seed} is a different case in the two runs");
    let case = cases.pop().map_or_else(|| folders.case(seed), Ok)?;
    for path in &args.files {
        answers.push(loose_answer(path)?);
    }
    if answers.is_empty() {
        let advice = || format!("seed {seed} has no answer; `tester run --seeds {seed}` makes one");
        answers.push(loose_answer(folders.answer_path(seed)).with_context(advice)?);
    }
    Ok(side_by_side(format!("Seed {seed}"), case, answers))
}

fn side_by_side(title: String, case: Case, answers: Vec<Answer>) -> Replay {
    let is_pair = answers.len() > 1;
    let label =
        |(place, answer): (_, Answer)| if is_pair { answer.lettered(place) } else { answer };
    Replay::new(title, case, answers.into_iter().enumerate().map(label).collect())
}

fn latest_with(seed: u64, project: &Project) -> Result<Option<Run>> {
    for stored in project.store.history.runs()?.iter().rev() {
        let run = stored.load()?;
        if run.get(seed).is_some() {
            return Ok(Some(run));
        }
    }
    Ok(None)
}

fn game(seed: u64, run: &Run, folders: &Folders) -> Result<(Case, Answer)> {
    let game = folders.games(run, &[seed])?.remove(&seed);
    game.with_context(|| format!("{} has no seed {seed}", run.label))?
        .with_context(|| format!("cannot replay seed {seed} of {}", run.label))
}

fn loose_answer(path: impl AsRef<Path>) -> Result<Answer> {
    let path = path.as_ref();
    Ok(Answer { label: path.display().to_string(), text: read_answer(path)?, failure: None })
}
