//! Writes case files.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, CommandFactory, Parser};
use treant_gen::{FlowerPlace, MAX_SEEDS, Pins, SeedList, file_name, generate_pinned};

const MAX_SEED_FILE_MIB: u64 = 32;

/// Make cases for AHC054 (Treant's Forest), identical to the contest's
#[derive(Parser)]
#[command(name = "gen", version, group = ArgGroup::new("what").required(true))]
#[command(after_help = "Examples:
  gen --seeds 0-2999
  gen seeds.txt -d cases
  gen --seeds 10000-10199 --flower corner -d corners")]
struct Args {
    /// A file with one seed on each line; cases are named by line, as the contest's are
    #[arg(group = "what")]
    seeds_file: Option<PathBuf>,
    /// Seeds such as 0-2999 or 1,5,10-19; cases are named by seed
    #[arg(long, value_name = "LIST", group = "what")]
    seeds: Option<SeedList>,
    /// The folder to write to
    #[arg(short, long, default_value = "in")]
    dir: PathBuf,
    /// Pin the side of the forest (20 to 40)
    #[arg(long)]
    n: Option<usize>,
    /// Pin the number of trees (the contest draws 1 to N²/6)
    #[arg(long, value_name = "COUNT")]
    trees: Option<usize>,
    /// Pin the place of the flower
    #[arg(long, value_name = "PLACE")]
    flower: Option<FlowerPlace>,
    /// Print a completion script for this shell
    #[arg(long, value_name = "SHELL", group = "what")]
    completions: Option<clap_complete::Shell>,
}

fn read_seed_file(path: &Path) -> Result<Vec<u64>> {
    let mut bytes = Vec::new();
    File::open(path)?.take((MAX_SEED_FILE_MIB << 20) + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_SEED_FILE_MIB << 20, "larger than {MAX_SEED_FILE_MIB} MiB");
    // Windows PowerShell's `>` writes UTF-16; decoding goes by the BOM.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut seeds = Vec::new();
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let seed = line.trim().trim_end_matches([',', ';']).trim_matches('"');
        if !seed.is_empty() {
            let number = index + 1;
            seeds.push(seed.parse().ok().with_context(|| {
                format!("line {number}: `{:.50}` is not a seed", seed.escape_debug().to_string())
            })?);
        }
    }
    ensure!(!seeds.is_empty(), "it holds no seeds");
    ensure!(seeds.len() as u64 <= MAX_SEEDS, "it holds more than {MAX_SEEDS} seeds");
    Ok(seeds)
}

fn run(args: Args) -> Result<()> {
    if let Some(shell) = args.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Args::command(), "gen", &mut script);
        return Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?);
    }
    let numbered: Vec<(u64, u64)> = match &args.seeds_file {
        Some(path) => {
            (0..).zip(read_seed_file(path).with_context(|| path.display().to_string())?).collect()
        }
        None => args.seeds.unwrap_or_default().as_slice().iter().map(|&s| (s, s)).collect(),
    };
    let pins = Pins { n: args.n, trees: args.trees, flower: args.flower };
    let make = |seed| generate_pinned(seed, &pins).with_context(|| format!("seed {seed}"));
    if pins != Pins::default() {
        // Refuse before any file is overwritten.
        numbered.iter().try_for_each(|&(_, seed)| make(seed).map(drop))?;
    }
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    fs::create_dir_all(&args.dir).with_context(|| cannot_write(&args.dir))?;
    for (number, seed) in numbered {
        let path = args.dir.join(file_name(number));
        fs::write(&path, make(seed)?.to_bytes()).with_context(|| cannot_write(&path))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
