//! A contest whose score is the answer, and one solver written in several ways.

use std::process::Child;

use crate::folder::{Folder, Ran, wait_until};

/// Each prints its seed, plus a constant in its code, `weights.txt`, `odd.txt` on odd seeds, and
/// `LEVER`. A missing file counts as 0, as a careless solver would have it.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Cpp,
    Rust,
    CargoRun,
    Python,
    /// A shell script that starts the C++ program, which `make` builds.
    Wrapper,
}

const CPP: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include "value.h"
int number(const char* name) { int n = 0; FILE* f = fopen(name, "r"); if (f) fscanf(f, "%d", &n); return n; }
int main() {
    int seed; scanf("%d", &seed);
    const char* lever = getenv("LEVER");
    fputs("ran\n", fopen("log.txt", "a"));
    printf("%d\n", seed + VALUE + number("weights.txt") + (seed % 2 ? number("odd.txt") : 0) + (lever ? atoi(lever) : 0));
}"#;

const RUST: &str = r#"mod value;
fn number(text: std::io::Result<String>) -> i64 { text.map_or(0, |text| text.trim().parse().unwrap()) }
fn main() {
    let seed = number(std::io::read_to_string(std::io::stdin()));
    let lever: i64 = std::env::var("LEVER").map_or(0, |text| text.parse().unwrap());
    let mut log = std::fs::File::options().create(true).append(true).open("log.txt").unwrap();
    std::io::Write::write_all(&mut log, b"ran\n").unwrap();
    let odd = if seed % 2 == 1 { number(std::fs::read_to_string("odd.txt")) } else { 0 };
    println!("{}", seed + value::VALUE + number(std::fs::read_to_string("weights.txt")) + odd + lever);
}"#;

const PYTHON: &str = "import os, value
def number(name):
    try: return int(open(name).read())
    except OSError: return 0
seed = int(input())
open('log.txt', 'a').write('ran\\n')
odd = number('odd.txt') if seed % 2 else 0
print(seed + value.VALUE + number('weights.txt') + odd + int(os.environ.get('LEVER', 0)))";

/// Cases 0 to 39, of which a run takes four. While `.tester/hold` is there, the judge stops at the
/// third. `solver` is the body of `[solver]`.
pub fn contest(solver: &str) -> Folder {
    let folder = Folder::with_solver("");
    std::fs::remove_file(folder.path("solver")).unwrap();
    for seed in 0..40 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{seed}\n"));
    }
    let judge = "#!/bin/sh\nread seed < \"$1\"; hold=\"${0%judge}.tester/hold\"
        [ $seed -lt 2 ] || while [ -e \"$hold\" ]; do echo > \"$hold.ing\"; sleep 0.02; done
        read score < \"$2\"; echo \"Score = $score\"";
    folder.write_program("judge", judge);
    let problem = "[problem]\nobjective = 'max'\njudge = './judge'";
    let run = "[run]\nseeds = '0-3'\ntime_limit = 60\njobs = 1";
    folder.write("tester.toml", format!("{problem}\n{run}\n[solver]\n{solver}\n"));
    folder
}

impl Language {
    /// A project in which it scores 1100 more than each seed, with `weights.txt` ignored by git.
    pub fn project(self) -> Folder {
        let folder = contest(match self {
            Self::Cpp => "build = 'c++ -w -o a.out main.cpp'\nrun = './a.out'",
            Self::Rust => "build = 'cargo build --offline'\nrun = 'target/debug/s'",
            Self::CargoRun => "run = 'env -u CARGO_TARGET_DIR cargo run -q --offline'",
            Self::Python => "run = 'python3 main.py'",
            Self::Wrapper => "build = 'make'\nrun = 'sh run.sh'",
        });
        match self {
            Self::Cpp | Self::Wrapper => folder.write("main.cpp", CPP),
            Self::Rust | Self::CargoRun => {
                folder.write("Cargo.toml", "[package]\nname = 's'\nedition = '2021'\n[workspace]");
                folder.write("src/main.rs", RUST);
            }
            Self::Python => folder.write("main.py", PYTHON),
        }
        if self == Self::Wrapper {
            // As most do, it forgets the header.
            folder.write("Makefile", "a.out: main.cpp\n\tc++ -w -o a.out main.cpp\n");
            folder.write("run.sh", "program=./a; exec $program.out\n");
        }
        self.set_value(&folder, 1000);
        folder.write("weights.txt", "100");
        let ignored = "weights.txt\nodd.txt\nlog.txt\nout\na.out\ntarget\n__pycache__\n";
        folder.write(".gitignore", ignored);
        folder
    }

    /// The file that holds the constant.
    pub fn module(self) -> &'static str {
        match self {
            Self::Cpp | Self::Wrapper => "value.h",
            Self::Rust | Self::CargoRun => "src/value.rs",
            Self::Python => "value.py",
        }
    }

    pub fn set_value(self, folder: &Folder, value: u32) {
        let text = match self {
            Self::Cpp | Self::Wrapper => format!("#define VALUE {value}"),
            Self::Rust | Self::CargoRun => format!("pub const VALUE: i64 = {value};"),
            Self::Python => format!("VALUE = {value}"),
        };
        folder.write(self.module(), text + "\n");
    }
}

impl Folder {
    /// Runs `line`, which must succeed. Returns each score of the latest run, less its seed.
    #[track_caller]
    pub fn gains(&self, line: &str) -> Vec<i64> {
        self.run(line).exits(0);
        self.latest_gains()
    }

    pub fn latest_gains(&self) -> Vec<i64> {
        let table = self.run("tester show --csv").stdout;
        let numbers =
            |row: &str| Vec::from_iter(row.split(',').take(2).flat_map(str::parse::<i64>));
        table.lines().skip(1).map(numbers).map(|row| row[1] - row[0]).collect()
    }

    /// Starts `line`, and waits until it has two results and is held on its third.
    pub fn hold(&self, line: &str) -> Child {
        self.write(".tester/hold", "");
        let tester = self.start(line);
        wait_until(|| self.path(".tester/hold.ing").exists() && self.path("out/0001.txt").exists());
        tester
    }

    pub fn release(&self, tester: Child) -> Ran {
        std::fs::remove_file(self.path(".tester/hold")).unwrap();
        tester.wait_with_output().unwrap().into()
    }

    /// Cuts `line` short after two results.
    pub fn interrupt(&self, line: &str) {
        let tester = self.hold(line);
        crate::folder::send(libc::SIGINT, &tester);
        Ran::from(tester.wait_with_output().unwrap()).exits(130);
        std::fs::remove_file(self.path(".tester/hold")).unwrap();
    }

    /// Whether any file of the history holds `text`, compressed or not.
    pub fn has_stored(&self, text: &str) -> bool {
        let listing = self.run("find .tester -type f").stdout;
        listing.lines().any(|path| {
            let mut bytes = std::fs::read(self.path(path)).unwrap();
            if path.contains("source/files") {
                bytes = lz4_flex::decompress_size_prepended(&bytes).unwrap();
            }
            String::from_utf8_lossy(&bytes).contains(text)
        })
    }
}
