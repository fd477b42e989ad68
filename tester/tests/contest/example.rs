//! Scratch copies of the example problems.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use crate::folder::Folder;

/// A problem under `examples/`.
pub struct Example {
    name: &'static str,
    judge: &'static str,
    /// A shell script that answers legally and badly.
    pub idle: &'static str,
    programs: OnceLock<[Vec<u8>; 3]>,
}

pub static TOUR: Example = Example {
    name: "tour",
    judge: "vis",
    idle: "read n side; seq 0 $((n - 1))",
    programs: OnceLock::new(),
};

pub static BOXES: Example = Example {
    name: "boxes",
    judge: "tester",
    idle: "read n turns; for turn in $(seq $turns); do echo $((turn % n)); read paid; done",
    programs: OnceLock::new(),
};

pub static BOTH: [&Example; 2] = [&TOUR, &BOXES];

pub const INIT: &str = "tester init --force --objective max --measure sum --time-limit 60";

/// A folder with nothing in it, and a space in its path.
pub fn empty() -> Folder {
    let folder = Folder::with_solver("");
    folder.remove(&["solver", "tester.toml"]);
    folder
}

/// Script tools, which need no build. A case is its seed plus 10, and a score is its answer.
pub fn scripted() -> Folder {
    let folder = empty();
    folder.write_script("tools/gen", GEN);
    folder.write_script("tools/vis", r#"echo "Score = $(cat "$2")""#);
    folder
}

/// The usual `gen seeds.txt`.
pub const GEN: &str = r#"line=0; for seed in $(cat "$1"); do
    echo $((seed + 10)) > in/000$line.txt; line=$((line + 1)); done"#;

impl Example {
    /// The example as a competitor unpacks it, with nothing built.
    pub fn unpacked(&self) -> Folder {
        let folder = empty();
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/contest/examples");
        folder.run(&format!("cp -R '{}'/. .", examples.join(self.name).display())).exits(0);
        fs::rename(folder.path("tools/Cargo.toml.in"), folder.path("tools/Cargo.toml")).unwrap();
        folder
    }

    /// The example with its programs ready built, which saves each test a build. Among them
    /// is `./good`, its compiled solver.
    pub fn built(&self) -> Folder {
        let paths =
            ["tools/target/release/gen", &format!("tools/target/release/{}", self.judge), "good"];
        let programs = self.programs.get_or_init(|| {
            let folder = self.unpacked();
            let source = if folder.path("main.cpp").exists() { "main.cpp" } else { "main.rs" };
            folder.run(&format!("tester init --no-check --solver {source}")).exits(0);
            folder.run("tester run --seeds 0").exits(0);
            [paths[0], paths[1], "a.out"].map(|path| fs::read(folder.path(path)).unwrap())
        });
        let folder = self.unpacked();
        folder.remove(&["tools/Cargo.toml"]);
        paths.iter().zip(programs).for_each(|(path, bytes)| folder.write_program(path, bytes));
        folder
    }

    /// The example set up, with this shell script as its solver.
    pub fn with_solver(&self, script: &str) -> Folder {
        let folder = self.built();
        folder.set_solver(script);
        folder.run("tester init --no-check --measure geometric -- ./solver").exits(0);
        folder
    }
}

impl Folder {
    pub fn write_script(&self, name: &str, script: &str) {
        self.write_program(name, format!("#!/bin/sh\n{script}\n"));
    }

    /// A value of `tester.toml` as it is written, or nothing.
    pub fn setting(&self, table: &str, key: &str) -> String {
        let settings = self.settings();
        let value = settings.get(table).and_then(|table| table.get(key));
        value.map(toml::Value::to_string).unwrap_or_default()
    }

    pub fn remove(&self, names: &[&str]) {
        names.iter().for_each(|name| fs::remove_file(self.path(name)).unwrap());
    }

    /// Sets one key of the `[problem]` table.
    pub fn set_problem(&self, key: &str, value: impl Into<toml::Value>) {
        let mut settings = self.settings();
        settings["problem"].as_table_mut().unwrap().insert(key.into(), value.into());
        self.write("tester.toml", settings.to_string());
    }

    /// Puts a shell script in the judge's place.
    pub fn set_judge(&self, script: &str) {
        self.write("my judge.sh", script);
        self.set_problem("judge", "sh 'my judge.sh'");
    }

    pub fn settings(&self) -> toml::Table {
        self.read("tester.toml").parse().unwrap()
    }

    /// One column of `scores.csv`.
    pub fn results(&self, name: &str) -> Vec<String> {
        self.column("scores.csv", name)
    }
}
