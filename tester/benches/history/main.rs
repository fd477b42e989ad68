//! Times commands on a long history, beside a tester that has no index.
//! `docs/measurements/speed.md` gives the method.

mod make;
#[allow(dead_code, reason = "it also serves the other benchmark")]
#[path = "../peers/measure.rs"]
mod measure;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Parser;

use self::measure::{Cost, cost, median};

const ROUNDS: usize = 5;

#[derive(Parser)]
struct Args {
    /// The tester to time beside this one (an absolute path)
    #[arg(long, value_name = "TESTER")]
    baseline: Option<PathBuf>,
    /// Time this tester in place of the one that cargo has built (an absolute path)
    #[arg(long, default_value = env!("CARGO_BIN_EXE_tester"))]
    tester: PathBuf,
    #[arg(long, default_value_t = 5000)]
    runs: usize,
    #[arg(long, default_value_t = 3000, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Make the history in this folder, unless it is there already, and leave it
    #[arg(long)]
    folder: Option<PathBuf>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let scratch = tempfile::tempdir()?;
    let folder = args.folder.as_deref().unwrap_or(scratch.path());
    make::history(folder, args.runs, args.seeds)?;
    let made = make::run_ids(folder)?;
    let time = |tester: &Path, line: &str| -> Result<Cost> {
        let mut command = Command::new(tester);
        command.args(line.split(' ')).current_dir(folder);
        cost(command)
    };

    let _ = fs::remove_dir_all(folder.join(".tester/cache"));
    println!("Making the index takes {:.1} s of CPU.\n", time(&args.tester, "show")?.cpu_ms / 1e3);
    println!("| Command | CPU | Peak memory | Baseline's CPU | Ratio |\n|---|---|---|---|---|");
    for (line, has_baseline) in [
        ("show", true),
        ("compare latest~1 latest", true),
        ("list", true),
        ("show --measure rank", false),
        ("list --measure rank", false),
        // Last, since it adds runs.
        ("run --seeds 0", true),
    ] {
        let baseline = args.baseline.as_ref().filter(|_| has_baseline);
        let baseline = baseline.map(|tester| time(tester, line)).transpose()?;
        let costs: Vec<Cost> =
            (0..ROUNDS).map(|_| time(&args.tester, line)).collect::<Result<_>>()?;
        let cpu_ms = median(costs.iter().map(|cost| cost.cpu_ms));
        let peak_mib = median(costs.iter().map(|cost| cost.peak_mib));
        let beside = baseline.map_or("| |".into(), |old| {
            format!("{:.1} s | {:.0}× |", old.cpu_ms / 1e3, old.cpu_ms / cpu_ms)
        });
        println!("| `{line}` | {:.2} s | {peak_mib:.0} MiB | {beside}", cpu_ms / 1e3);
    }
    for id in &make::run_ids(folder)?[made.len()..] {
        fs::remove_dir_all(folder.join(".tester/runs").join(id))?;
    }
    Ok(())
}
