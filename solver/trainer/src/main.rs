//! Trains and measures the network that blocks the adventurer's view in the solver's rooms.

mod episode;
mod explorer;
mod gradient;
mod learn;
mod measure;
mod optimiser;
mod replay;
mod shapes;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Parser, value_parser};
use treant_solver::rng::Rng;
use treant_solver::rooms::network::Network;
use treant_solver::rooms::rule;
use treant_solver::rooms::situation::Situation;

use crate::learn::Learner;
use crate::measure::{Measurement, greedy, with_foresight};
use crate::shapes::Shape;

/// Training reports, and saves its weights, after this many episodes.
const CHECKPOINT: u32 = 2000;
/// The largest file of weights that is read, in bytes.
const LARGEST_FILE: u64 = 1 << 20;

/// Trains and measures the network that blocks the adventurer's view in the solver's rooms.
#[derive(Parser)]
enum Command {
    /// Train a network from nothing; the same options give the same weights
    Train {
        /// Where to write the weights; each report replaces them with the latest
        output: PathBuf,
        /// How many rooms to play
        #[arg(long, value_parser = value_parser!(u32).range(1..))]
        episodes: u32,
        /// The seed of the first weights, the rooms and the queues
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Print the destinations per room cell with no blocking, the rule and the network
    Measure {
        /// Weights to measure in place of the solver's own
        #[arg(long, value_name = "FILE")]
        weights: Option<PathBuf>,
        /// How many rooms to play
        #[arg(long, default_value_t = 1000, value_parser = value_parser!(u32).range(2..=100_000))]
        rooms: u32,
        /// Give every room about this many cells, in place of 50 to 350
        #[arg(long, value_parser = value_parser!(u16).range(10..=500))]
        cells: Option<u16>,
        /// The seed of the rooms and the queues
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Train { output, episodes, seed } => train(&output, episodes, seed),
        Command::Measure { weights, rooms, cells, seed } => {
            measure(weights.as_deref(), rooms, cells.map(usize::from), seed)
        }
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn train(output: &Path, episodes: u32, seed: u64) -> Result<()> {
    let cannot_write = || format!("cannot write {}", output.display());
    File::options().append(true).create(true).open(output).with_context(cannot_write)?;
    let mut learner = Learner::new(seed);
    let (mut worth, mut cells) = (0.0, 0);
    for played in 1..=episodes {
        let (given, size) = learner.episode();
        worth += given;
        cells += size;
        if played % CHECKPOINT == 0 || played == episodes {
            fs::write(output, learner.result().text()).with_context(cannot_write)?;
            eprintln!("{played} episodes: a worth of {:.4} a cell", worth / cells as f64);
            (worth, cells) = (0.0, 0);
        }
    }
    Ok(())
}

fn measure(weights: Option<&Path>, count: u32, cells: Option<usize>, seed: u64) -> Result<()> {
    let given = weights.map(read_weights).transpose()?;
    let network = given.as_ref().unwrap_or_else(|| Network::trained());
    let sizes = cells.map_or(50..=350, |cells| cells - cells / 10..=cells + cells / 10);
    let mut rng = Rng::new(seed);
    let rooms: Vec<Shape> = (0..count).map(|_| Shape::random(&sizes, &mut rng)).collect();

    let mut out = io::stdout();
    writeln!(out, "per cell            destinations     before the flower  steps  worth")?;
    let mut row = |name: &str, measurement: Measurement| writeln!(out, "{name:20}{measurement}");
    row("no blocking", Measurement::take(&mut |_: &Situation| [None; 4], &rooms, rng.clone()))?;
    row("rule", Measurement::take(&mut rule::planting, &rooms, rng.clone()))?;
    row("network", Measurement::take(&mut greedy(network), &rooms, rng.clone()))?;
    row("network, look-ahead", Measurement::take(&mut with_foresight(network), &rooms, rng))?;
    Ok(())
}

fn read_weights(path: &Path) -> Result<Network> {
    let mut text = String::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_string(&mut text))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(text.len() as u64 <= LARGEST_FILE, "{}: larger than 1 MiB", path.display());
    Network::parse(&text).map_err(|why| anyhow!("{}: {why}", path.display()))
}
