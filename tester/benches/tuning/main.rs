//! The search of `tester tune` beside Optuna, with the same number of solver runs.
//!
//! `cargo bench --bench tuning` reads Optuna's results from `optuna.csv`. With `OPTUNA_PYTHON` set
//! to a Python that has `optuna` and `scipy`, it measures them again and rewrites that file.
//! `cargo bench --bench tuning -- cliff` runs the tester on one problem.

mod optuna;
mod problems;

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use treant_harness::config::tune::Setting;
use treant_tune::search::{Allocation, Allowance, Search, Trial};

use self::problems::{Instance, PROBLEMS, SEEDS};

const REPEATS: u64 = 20;
const BUDGETS: [usize; 5] = [150, 300, 600, 1200, 2400];
const TRIALS: usize = 60;
const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/tuning/optuna.csv");

/// A trial whose log score is this far below the best has lost a fifth.
const DISASTER: f64 = 0.223;

/// True losses, by instance and then by budget.
type Losses = Vec<Vec<f64>>;

fn main() -> Result<()> {
    let mut instances = Vec::new();
    for problem in &PROBLEMS {
        instances.extend((0..REPEATS).map(|repeat| Instance::new(problem, repeat)));
    }
    if let Ok(python) = std::env::var("OPTUNA_PYTHON") {
        store(&instances, &optuna::losses(&python, &instances, &BUDGETS)?)?;
    }
    let theirs = stored()?;
    ensure!(theirs.len() == instances.len(), "{STORED} is for other problems");

    println!("Mean true loss in percent, with its standard error, by solver runs.");
    let size = REPEATS as usize;
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    for (instances, theirs) in instances.chunks(size).zip(theirs.chunks(size)) {
        let problem = instances[0].problem;
        if wanted.as_ref().is_some_and(|name| name != problem.name) {
            continue;
        }
        let losses = |instance| BUDGETS.map(|runs| study(instance, runs, usize::MAX).loss).into();
        let ours: Losses = instances.iter().map(losses).collect();
        println!("\n{}, {} parameters", problem.name, problem.dimensions);
        let point = |(place, budget)| (budget as f64, summary(&ours, place).0);
        let curve = Vec::from_iter(BUDGETS.into_iter().enumerate().map(point));
        for (place, budget) in BUDGETS.into_iter().enumerate() {
            let (mean, error) = summary(&ours, place);
            let (their_mean, their_error) = summary(theirs, place);
            println!(
                "{budget:>6}  tester {mean:5.2} ± {error:.2}  Optuna {their_mean:5.2} ± \
                 {their_error:.2}  share of its runs needed: {}",
                share_needed(&curve, their_mean, budget as f64)
            );
        }
        let disasters = instances.iter().map(|it| study(it, usize::MAX, TRIALS).disasters);
        let disasters = disasters.sum::<usize>() as f64 / size as f64;
        println!("Of {TRIALS} trials, {disasters:.2} lose more than a fifth.");
    }
    Ok(())
}

struct Study {
    /// The true loss of the setting that it returns.
    loss: f64,
    disasters: usize,
}

/// The defaults' runs count against `budget`.
fn study(instance: &Instance, budget: usize, most_trials: usize) -> Study {
    // The search takes its own random numbers from the seeds, so each repeat has others.
    let lowest = instance.repeat * SEEDS as u64;
    let seeds: Vec<u64> = (lowest..lowest + SEEDS as u64).collect();
    let defaults: Vec<f64> = (0..SEEDS).map(|seed| instance.run(&Setting::new(), seed)).collect();
    let mut trials = vec![Trial::defaults(Setting::new(), &seeds)];
    let mut allowance =
        Allowance { trials: most_trials, runs: budget - SEEDS, slots: 1, least_seeds: 1 };
    let mut search = Search::new(&instance.space, &[]);
    loop {
        let round = search.next(&trials, allowance);
        if round.is_empty() {
            let loss = |trial: &Trial| instance.true_loss(&trial.setting);
            let disasters = trials[1..].iter().filter(|trial| loss(trial) > DISASTER).count();
            return Study { loss: loss(&trials[search.leader(&trials).unwrap_or(0)]), disasters };
        }
        for Allocation { trial, setting, seeds } in round {
            if trial == trials.len() {
                trials.push(Trial { setting: setting.clone(), ..Trial::default() });
            }
            allowance.runs -= seeds.len();
            for seed in seeds {
                let case = (seed - lowest) as usize;
                let merit = instance.run(&setting, case) - defaults[case];
                trials[trial].merits.insert(seed, merit);
            }
        }
    }
}

/// The mean at one budget and its standard error, in percent.
fn summary(losses: &[Vec<f64>], place: usize) -> (f64, f64) {
    let count = losses.len() as f64;
    let mean = losses.iter().map(|row| row[place]).sum::<f64>() / count;
    let squares: f64 = losses.iter().map(|row| (row[place] - mean).powi(2)).sum();
    (100.0 * mean, 100.0 * (squares / (count - 1.0) / count).sqrt())
}

/// The runs from which `curve` stays at or below `loss`, as a share of `budget`. Between its
/// points the curve is straight on log scales.
fn share_needed(curve: &[(f64, f64)], loss: f64, budget: f64) -> String {
    let Some(last_above) = curve.iter().rposition(|&(_, ours)| ours > loss) else {
        return format!("under {:.2}", curve[0].0 / budget);
    };
    let (runs, before) = curve[last_above];
    let Some(&(more_runs, after)) = curve.get(last_above + 1) else {
        return format!("over {:.2}", runs / budget);
    };
    let way = (before / loss).ln() / (before / after).ln();
    format!("{:.2}", runs * (more_runs / runs).powf(way) / budget)
}

fn store(instances: &[Instance], losses: &Losses) -> Result<()> {
    let mut text = format!("problem,repeat,{}\n", BUDGETS.map(|runs| runs.to_string()).join(","));
    for (instance, losses) in instances.iter().zip(losses) {
        let cells: Vec<String> = losses.iter().map(|loss| format!("{loss:.6}")).collect();
        writeln!(text, "{},{},{}", instance.problem.name, instance.repeat, cells.join(","))?;
    }
    std::fs::write(STORED, text).context(STORED)
}

fn stored() -> Result<Losses> {
    let row = |line: &str| line.split(',').skip(2).map(|cell| Ok(cell.parse()?)).collect();
    std::fs::read_to_string(STORED).context(STORED)?.lines().skip(1).map(row).collect()
}
