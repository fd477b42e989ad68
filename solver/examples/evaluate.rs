//! Measures the solver with little noise, by playing each plan on many queues.
//!
//! One game's score depends mostly on its queue. Here the flower's rank is spread evenly over the
//! queues, which are the same on every run, so two settings differ by their plans alone.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Error, Result};
use clap::Parser;
use treant_gen::{FlowerPlace, Pins, SeedList, generate_pinned};
use treant_solver::rng::Rng;
use treant_solver::{Params, Plan, random_case, trees_forbid_safety};
use treant_tools::{Cell, Forest, target};

/// Plays each forest's plan on many queues, and counts the safe flowers
#[derive(Parser)]
struct Args {
    /// The forests
    #[arg(long, default_value = "10000-10099")]
    seeds: SeedList,
    /// Where their flowers stand
    #[arg(long)]
    flower: Option<FlowerPlace>,
    /// Games for each forest; 0 only counts the safe flowers
    #[arg(long, default_value_t = 24)]
    queues: usize,
    /// Take the luck out of each game, which leaves far less noise
    #[arg(long)]
    estimate: bool,
    /// Write each forest's geometric mean score here, for `tester compare`
    #[arg(long)]
    csv: Option<PathBuf>,
    /// Print each plan's first turn
    #[arg(long)]
    draw: bool,
    /// The solver's options
    #[arg(last = true)]
    solver: Vec<String>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let params = Params::read(args.solver.clone()).map_err(Error::msg)?;
    let pins = Pins { flower: args.flower, ..Pins::default() };
    let mut csv = String::from("seed,score\n");
    let (mut forests, mut safe, mut hopeless) = (0, 0, 0);
    let (mut log_scores, mut log_targets, mut scores, mut seconds) = (0.0, 0.0, 0.0, 0.0);
    for &seed in args.seeds.as_slice() {
        let forest = generate_pinned(seed, &pins)?.forest;
        let start = Instant::now();
        let plan = Plan::new(&forest, &params);
        seconds += start.elapsed().as_secs_f64();
        forests += 1;
        if plan.is_safe(&forest) {
            safe += 1;
        } else if trees_forbid_safety(&forest) {
            hopeless += 1;
        } else {
            eprintln!("seed {seed}: no safe shape found");
        }
        let (mut rng, mut luck) = (Rng::new(seed), Rng::new(!seed));
        let mut log_score = 0.0;
        for game in 0..args.queues {
            let share = (game as f64 + rng.unit()) / args.queues as f64;
            let case = random_case(&forest, share, &mut rng);
            let score = if args.estimate {
                plan.estimate(&forest, &mut luck).map(f64::exp)
            } else {
                plan.clone().simulate(&case).map(|outcome| f64::from(outcome.score))
            };
            let score = score.with_context(|| format!("seed {seed}"))?;
            scores += score / args.queues as f64;
            log_score += score.ln() / args.queues as f64;
            log_targets += (target(&case) as f64).ln() / args.queues as f64;
        }
        log_scores += log_score;
        csv += &format!("{seed},{:.0}\n", log_score.exp());
        if args.draw {
            println!("seed {seed}: {:.0}\n{}", log_score.exp(), drawing(&forest, &plan));
        }
    }
    let mean = |total: f64| total / f64::from(forests);
    if args.queues > 0 {
        let ratio = mean(log_scores - log_targets).exp();
        let geometric = mean(log_scores).exp();
        if args.estimate {
            // The targets keep their queues' luck, and an estimate has no spread to take a mean of.
            print!("geometric mean {geometric:.0}; ");
        } else {
            print!("ratio {ratio:.4}, geometric mean {geometric:.0}, mean {:.0}; ", mean(scores));
        }
    }
    let milliseconds = 1000.0 * mean(seconds);
    println!(
        "{safe} of {forests} safe, {hopeless} with no safe shape; {milliseconds:.0} ms a plan"
    );
    args.csv.map_or(Ok(()), |path| {
        std::fs::write(&path, csv).with_context(|| format!("cannot write {}", path.display()))
    })
}

fn drawing(forest: &Forest, plan: &Plan) -> String {
    let walls = plan.walls();
    let mark = |cell: Cell| match cell {
        _ if cell == forest.flower => 'F',
        _ if cell == forest.entrance() => 'E',
        _ if forest.trees.contains(cell) => 'T',
        _ if walls.contains(cell) => '#',
        _ => '.',
    };
    let line = |row| (0..forest.n).map(move |col| mark(Cell::new(row, col))).chain(['\n']);
    (0..forest.n).flat_map(line).collect()
}
