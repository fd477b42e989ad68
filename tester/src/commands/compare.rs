//! `tester compare`

use anyhow::{Result, ensure};

use super::{Exit, print};
use crate::analysis::Scale;
use crate::analysis::compare::{Caveat, Comparison, Ranking, Tolerance};
use crate::commands::project::Project;
use crate::config::Doubt;
use crate::model::{Filter, Measure, Objective, Run};
use crate::output::document::Format;

/// Say whether one run beats another, or rank three or more
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester compare                      HEAD's scores.csv, then the latest run
  tester compare HEAD~3 HEAD --where 'n>=30'
  tester compare old.csv new.csv --fail-if-worse --format markdown
  tester compare latest~1 latest --measure relative --tolerance 1%
  tester compare latest~2 latest~1 latest")]
pub struct Args {
    /// Files of results, stored runs, git revisions or REV:path. The first is the baseline; given
    /// alone, it is compared with the latest run
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// Compare only the cases whose features pass, such as 'n>=30, trees<100'
    #[arg(long = "where", value_name = "CONDITIONS")]
    filters: Vec<Filter>,
    #[command(flatten)]
    measure: MeasureArg,
    /// Also say whether the change is known to be smaller than this, such as 2%
    #[arg(long, value_name = "PERCENT")]
    tolerance: Option<Tolerance>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Exit with 1 if the verdict is "worse" or any case newly fails
    #[arg(long)]
    fail_if_worse: bool,
    /// Which way is better, for files that do not say [default: the project's]
    #[arg(long, value_enum, ignore_case = true)]
    objective: Option<Objective>,
}

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct MeasureArg {
    /// How the contest adds up its cases [default: the project's, or geometric]
    #[arg(long, value_enum, ignore_case = true)]
    pub measure: Option<Measure>,
}

/// The scale on which to judge `runs`: in the flag's measure or the project's, among all stored runs.
pub fn scale(project: &Project, flag: Option<Measure>, runs: &[&Run]) -> Result<Scale> {
    let named = flag.or(project.measure());
    let objective = runs.first().map_or(project.objective(), |run| run.objective);
    let bests = match named {
        Some(Measure::Rank) => project.store.bests_with_entrants(objective, runs)?,
        _ => project.store.bests_seen(objective, runs)?,
    };
    Ok(Scale::new(objective, named, bests))
}

pub fn run(mut args: Args) -> Result<Exit> {
    ensure!(!args.fail_if_worse || args.runs.len() <= 2, "--fail-if-worse takes at most two runs");
    ensure!(args.tolerance.is_none() || args.runs.len() <= 2, "--tolerance takes at most two runs");
    let project = Project::open()?;
    if args.runs.len() == 1 {
        args.runs.push("latest".into());
    }
    let runs = if args.runs.is_empty() {
        ensure!(args.objective.is_none(), "--objective is for files; a stored run has its own");
        <[Run; 2]>::from(project.store.default_pair()?).into()
    } else {
        project.store.resolve_all(&args.runs, args.objective)?
    };
    let runs: Vec<&Run> = runs.iter().collect();
    let scale = scale(&project, args.measure.measure, &runs)?;
    let is_overridden = |doubt: &Doubt| match doubt {
        Doubt::Objective(_) => args.objective.is_some(),
        Doubt::Measure => args.measure.measure.is_some(),
        _ => false,
    };
    let doubts = project.config.doubts().into_iter().filter(|doubt| !is_overridden(doubt));
    let assumed: Vec<Caveat> = doubts.map(Caveat::Assumed).collect();
    let filter: Filter = args.filters.into_iter().collect();
    let format = if args.json { Format::Json } else { args.format };
    let [baseline, candidate] = runs[..] else {
        let mut ranking = Ranking::new(&runs, &filter, &scale)?;
        ranking.warnings.extend(assumed);
        print(ranking.render(format)?)?;
        return Ok(Exit::Success);
    };
    let tolerance = args.tolerance.map(|tolerance| tolerance.0);
    let mut comparison =
        Comparison::with_tolerance(baseline, candidate, &filter, &scale, tolerance)?;
    comparison.warnings.extend(assumed);
    print(comparison.render(format)?)?;
    Ok(if args.fail_if_worse && comparison.is_regression() { Exit::Failure } else { Exit::Success })
}
