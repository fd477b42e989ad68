//! `tester vis`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use treant_core::model::{CaseResult, Run, same_case};
use treant_harness::config::ProblemConfig;
use treant_harness::problem::ahc054::{Answer, Folders, Replay, read_answer, read_case};
use treant_harness::problem::external::cases;
use treant_harness::problem::picture::{MAX_MIB, Painter};
use treant_harness::project::Project;
use treant_process::files;
use treant_seeds::file_name;
use treant_web::pages::{self, CaseSide, CaseView};
use treant_web::report::{Viewer, replay_view};

use super::{Exit, print};
use crate::output::document::inert;
use crate::output::{terminal, warn};

/// Write the picture of an answer, or of two side by side, as one HTML file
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
    /// Show this seed's case, by default with the answer of the latest run that has it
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
    /// AHC054's turn to show [default: the first in a page, the last in an SVG]
    #[arg(long, value_name = "N")]
    turn: Option<u32>,
    /// The file to write; a name that ends in .svg gets the drawing alone
    #[arg(short, long, value_name = "FILE", default_value = "replay.html")]
    output: PathBuf,
}

/// What the flags ask to see.
struct Subject {
    title: String,
    seed: u64,
    /// The case's file, if the user named one.
    case: Option<PathBuf>,
    /// Their answers come first, and each has the seed.
    runs: Vec<Run>,
    answers: Vec<PathBuf>,
    in_dir: PathBuf,
    out_dir: PathBuf,
    is_svg: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::open(".", terminal())?;
    let subject = Subject::of(&args, &project)?;
    let (file, summary) = match &project.config.problem {
        Some(config) => {
            ensure!(args.turn.is_none(), "--turn is for AHC054; this contest's own program draws");
            subject.painted(&project, config)?
        }
        None => subject.replayed(args.turn)?,
    };
    crate::output::save_page(&args.output, &file)?;
    print(summary)?;
    Ok(Exit::Success)
}

impl Subject {
    fn of(args: &Args, project: &Project) -> Result<Self> {
        let mut subject = Self {
            title: String::new(),
            seed: 0,
            case: None,
            runs: Vec::new(),
            answers: args.files.clone(),
            in_dir: args.in_dir.clone().unwrap_or_else(|| project.in_dir()),
            out_dir: args.out_dir.clone().unwrap_or_else(|| project.out_dir()),
            is_svg: pages::check_extension(&args.output, &["html", "svg"])? == "svg",
        };
        let Some(seed) = args.seed else {
            ensure!(
                matches!(args.files.len(), 2 | 3),
                "give a case and one answer or two, or use --seed"
            );
            let case = subject.answers.remove(0);
            let seed = case.file_stem().and_then(|stem| stem.to_str()?.parse().ok()).unwrap_or(0);
            return Ok(Self {
                title: case.display().to_string(),
                seed,
                case: Some(case),
                ..subject
            });
        };
        ensure!(
            args.runs.len() + args.files.len() <= 2,
            "at most two answers can stand side by side"
        );
        for name in &args.runs {
            let mut run = project.store.resolve(name)?;
            ensure!(run.get(seed).is_some(), "{} has no seed {seed}", run.label);
            project.store.link_to_history(&mut run)?;
            subject.runs.push(run);
        }
        if args.runs.is_empty() && args.files.is_empty() {
            match project.store.results_on(seed)?.last().filter(|_| args.out_dir.is_none()) {
                Some(latest) => subject.runs.push(project.store.resolve(&latest.run)?),
                None => {
                    let path = subject.out_dir.join(file_name(seed));
                    let advice = format!("`tester run --seeds {seed}` makes one");
                    ensure!(
                        path.exists(),
                        "seed {seed} has no answer; {advice}: there is no {}",
                        path.display()
                    );
                    subject.answers.push(path);
                }
            }
        }
        Ok(Self { title: format!("Seed {seed}"), seed, ..subject })
    }

    /// The file with the contest's own pictures, and a line about each.
    fn painted(&self, project: &Project, config: &ProblemConfig) -> Result<(String, String)> {
        let Self { seed, in_dir, out_dir, .. } = self;
        let runs: Vec<&Run> = self.runs.iter().collect();
        let rows: Vec<&CaseResult> = runs.iter().filter_map(|run| run.get(*seed)).collect();
        let is_one_case = rows.iter().all(|row| same_case(row, rows[0]));
        ensure!(is_one_case, "seed {seed} is a different case in the two runs");
        let open = || Painter::open(config, &project.root, in_dir, out_dir);
        let draw = |path: &Path| {
            let painter = open()?;
            let case = match (&self.case, runs.first()) {
                (Some(case), _) => cases::read(case)?,
                (None, Some(run)) => painter.case_of(run, rows[0])?,
                (None, None) => painter.case(*seed)?,
            };
            let picture = painter.draw(*seed, &case, &files::read(path, MAX_MIB)?);
            picture.with_context(|| format!("cannot draw {}", path.display()))
        };

        if self.is_svg {
            let picture = match (&runs[..], &self.answers[..]) {
                ([run], []) => {
                    open()?.of_run(run, &[*seed])?.remove(seed).context("no such seed")??
                }
                ([], [path]) => draw(path)?,
                _ => bail!("two pictures need a page; give -o a name that ends in .html"),
            };
            let svg = picture
                .svg()
                .context("the picture is a page; give -o a name that ends in .html")?;
            return Ok((svg.into(), String::new()));
        }
        let mut view = CaseView { title: self.title.clone(), ..CaseView::default() };
        if !runs.is_empty() {
            let viewer = Viewer::open(project, Some(in_dir.clone()), Some(out_dir.clone()));
            view = viewer.views(&runs, &[*seed])?.remove(seed).unwrap_or(view);
        }
        for path in &self.answers {
            let picture = draw(path)?;
            let outcome = picture.score.map(|score| format!("Score {score}")).unwrap_or_default();
            let mut side =
                CaseSide { label: path.display().to_string(), outcome, ..CaseSide::default() };
            side.set_picture(Ok(&picture.text));
            view.sides.push(side);
        }
        let mut summary = String::new();
        for side in &view.sides {
            if let Some(note) = &side.note {
                let trouble = anyhow!("seed {seed} of {}: {note}", side.label);
                // A failure's page is worth having for its standard error.
                ensure!(view.is_drawn() || rows.iter().any(|row| !row.is_accepted()), trouble);
                warn(trouble);
            }
            let failure =
                side.failure.as_ref().map(|reason| format!(", {reason}")).unwrap_or_default();
            summary += &(inert(&format!("{}: {}{failure}", side.label, side.outcome)) + "\n");
        }
        Ok((view.page(0)?, summary))
    }

    /// The file with the built-in problem's replay, and a line about each game.
    fn replayed(&self, turn: Option<u32>) -> Result<(String, String)> {
        let seed = self.seed;
        let folders = Folders { cases: self.in_dir.clone(), answers: self.out_dir.clone() };
        let (mut cases, mut answers) = (Vec::new(), Vec::new());
        for run in &self.runs {
            let game = folders.games(run, &[seed])?.remove(&seed).context("no such seed")?;
            let (case, answer) =
                game.with_context(|| format!("cannot replay seed {seed} of {}", run.label))?;
            cases.push(case);
            answers.push(answer);
        }
        cases.extend(self.case.as_deref().map(read_case).transpose()?);
        cases.dedup();
        ensure!(cases.len() < 2, "seed {seed} is a different case in the two runs");
        let case = cases.pop().map_or_else(|| folders.case(seed), Ok)?;
        for path in &self.answers {
            answers.push(Answer {
                label: path.display().to_string(),
                text: read_answer(path)?,
                failure: None,
            });
        }
        if answers.len() > 1 {
            answers = answers
                .into_iter()
                .enumerate()
                .map(|(place, answer)| answer.lettered(place))
                .collect();
        }

        let replay = Replay::new(self.title.clone(), case, answers);
        let last_turn = replay.last_turn();
        let turn = turn.unwrap_or(if self.is_svg { last_turn } else { 0 });
        ensure!(turn <= last_turn, "--turn is {turn}, but the last turn is {last_turn}");
        let file = if self.is_svg {
            replay.picture(turn)?
        } else {
            replay_view(&replay, &Vec::from_iter(&self.runs), Some(seed))?.page(turn)?
        };
        Ok((file, replay.summary()))
    }
}
