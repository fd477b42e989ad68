//! Times the workspace beside the contest's programs and pahcer, and prints the table.
//! `docs/measurements/speed.md` gives the method.

mod batch;
mod measure;
mod single;
mod stand_ins;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::Parser;

#[derive(Clone, Parser)]
struct Args {
    /// The folder that holds the contest's built `gen`, `vis` and `tester` (an absolute path)
    peers: PathBuf,
    /// The pahcer binary
    #[arg(long, default_value = "pahcer")]
    pahcer: PathBuf,
    /// Time this answer, named for its seed as in `0040.txt`, instead of one by our solver
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
    /// Only these parts
    #[arg(long, value_parser = PARTS.map(|(name, _)| name), value_delimiter = ',')]
    only: Vec<String>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

type Part = fn(&Bench) -> Result<()>;

const PARTS: [(&str, Part); 8] = [
    ("watching", batch::watching),
    ("gen", single::generate),
    ("game", single::game),
    ("target", single::target),
    ("batch", batch::against_pahcer),
    ("contests", batch::other_contests),
    ("size", batch::size),
    ("jobs", batch::jobs),
];

/// Where the programs are, and the scratch folder of one part.
struct Bench {
    args: Args,
    folder: tempfile::TempDir,
}

impl Bench {
    fn command(&self, program: &Path, args: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).args(args.split_whitespace());
        // Cargo's library path would slow the start of every process.
        command.env_remove("LD_LIBRARY_PATH");
        command
    }

    fn ours(&self, name: &str, args: &str) -> Command {
        self.command(&Path::new(env!("CARGO_BIN_EXE_tester")).with_file_name(name), args)
    }

    fn theirs(&self, name: &str, args: &str) -> Command {
        self.command(&self.args.peers.join(name), args)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

fn row(work: &str, peer: &str, ours: &str, ratio: &str) {
    println!("| {work} | {peer} | {ours} | {ratio} |");
}

fn main() -> Result<()> {
    if let Some(played) = stand_ins::play() {
        return played;
    }
    let args = Args::parse();
    for name in ["gen", "vis", "tester"] {
        let path = args.peers.join(name);
        let is_usable = path.is_absolute() && path.is_file();
        ensure!(is_usable, "{} is not a file, or not an absolute path", path.display());
    }
    let build = ["build", "--release", "--quiet", "-p", "treant-gen", "-p", "treant-solver"];
    ensure!(Command::new(env!("CARGO")).args(build).status()?.success(), "the build failed");
    row("Work", "Beside", "Ours", "Ratio");
    row("---", "---", "---", "---");
    for (name, part) in PARTS {
        if args.only.is_empty() || args.only.iter().any(|wanted| wanted == name) {
            part(&Bench { args: args.clone(), folder: tempfile::tempdir()? })?;
        }
    }
    Ok(())
}
