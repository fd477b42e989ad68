//! Times the dashboard's views in Chromium on a long history, and takes the server's peak memory.
//! `docs/measurements/speed.md` gives the method.

#[path = "../history/make.rs"]
mod make;
#[allow(dead_code, reason = "it also serves the other benchmarks")]
#[path = "../peers/measure.rs"]
mod measure;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use self::measure::{cost, median};

const BROWSER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/tests/dashboard/timing.js");
const VIEWS: [&str; 4] = ["First page", "Comparison", "Grid of 5", "Case"];

#[derive(Parser)]
struct Args {
    /// Time this tester in place of the one that cargo has built (an absolute path)
    #[arg(long, default_value = env!("CARGO_BIN_EXE_tester"))]
    tester: PathBuf,
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u16).range(5..))]
    runs: u16,
    #[arg(long, default_value_t = 3000, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// How often each view is opened
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    #[arg(long, value_delimiter = ',', default_value = "geometric,sum,relative,rank")]
    measures: Vec<String>,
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
    make::history(folder, args.runs.into(), args.seeds)?;
    let tester = |line: &str| {
        let mut command = Command::new(&args.tester);
        command.args(line.split(' ')).current_dir(folder);
        command
    };
    // A run keeps the index up to date, but this history was not made by runs.
    cost(tester("list"))?;

    let routes = routes(folder, args.rounds.into())?;
    let settings = fs::read_to_string(folder.join("tester.toml"))?;
    println!("| Measure | {} | Server's peak memory | Comparison / `report` |", VIEWS.join(" | "));
    println!("{}|", "|---".repeat(VIEWS.len() + 3));
    for measure in &args.measures {
        let named = settings.replace("[problem]", &format!("[problem]\nmeasure = \"{measure}\""));
        fs::write(folder.join("tester.toml"), named)?;
        let report = cost(tester("report latest~1 latest --replays 0"));
        let visit = visit(tester("serve --port 0 --no-open"), &routes);
        fs::write(folder.join("tester.toml"), &settings)?;
        let (times, peak_mib) = visit?;

        let of_view = |view: usize| times.iter().skip(view).step_by(VIEWS.len()).copied();
        print!("| `{measure}` |");
        for view in 0..VIEWS.len() {
            print!(" {:.0} ({:.0}) |", median(of_view(view)), of_view(view).fold(0.0, f64::max));
        }
        println!(" {peak_mib:.0} MiB | {:.1} |", median(of_view(1)) / report?.wall_ms);
    }
    println!("\nMilliseconds until the view is painted: the median, and the slowest.");
    Ok(())
}

/// The views in turn, on other runs in each round.
fn routes(folder: &Path, rounds: usize) -> Result<Vec<String>> {
    let ids = make::run_ids(folder)?;
    let mut routes = Vec::new();
    for round in 0..rounds {
        let runs = (0..5).map(|step| &*ids[(round * 37 + step * ids.len() / 5) % ids.len()]);
        let runs: Vec<&str> = runs.collect();
        routes.push("runs".into());
        routes.push(format!("report?a={}&b={}", runs[0], runs[3]));
        routes.push(format!("grid?runs={}", runs.join(",")));
        routes.push(format!("case?runs={},{}", runs[0], runs[3]));
    }
    Ok(routes)
}

/// Starts a server and opens each route. Returns their times, and the server's peak memory in MiB.
fn visit(mut serve: Command, routes: &[String]) -> Result<(Vec<f64>, f64)> {
    let mut server = serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut address = String::new();
    BufReader::new(server.stdout.take().context("no output")?).read_line(&mut address)?;
    let addresses = routes.iter().map(|route| format!("{}#/{route}", address.trim()));
    let browser =
        Command::new("node").arg(BROWSER).args(addresses).stderr(Stdio::inherit()).output();
    server.kill()?;
    let (_, usage) = treant_process::usage::wait(server)?;

    let browser = browser.context("cannot start node")?;
    ensure!(browser.status.success(), "the browser failed; has `npm ci` been run in tester/web?");
    let times =
        String::from_utf8(browser.stdout)?.lines().map(str::parse).collect::<Result<_, _>>()?;
    Ok((times, usage.peak_kib as f64 / 1024.0))
}
