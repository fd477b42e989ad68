//! What a contest's `tools/` holds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::paths;
use crate::util::files;

/// The judges that contests ship, best first, and whether each is interactive.
const JUDGES: [(&str, bool); 3] = [("tester", true), ("vis", false), ("score", false)];

/// The folder of a contest's programs.
#[derive(Default)]
pub struct Tools {
    pub folder: PathBuf,
    /// Whether it is yet to be unpacked, and so taken to be the usual cargo package.
    pub is_awaited: bool,
}

impl Tools {
    pub fn at(folder: &Path) -> Self {
        Self { folder: paths::tidy(folder), is_awaited: false }
    }

    /// A cargo package that a project names, whether or not it is there yet.
    pub fn package(folder: &Path) -> Self {
        Self { is_awaited: !paths::tidy(folder).exists(), ..Self::at(folder) }
    }

    /// The folder `named`, else `tools`, else one near by that holds a judge.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        if let Some(folder) = named {
            ensure!(folder.is_dir(), "--tools: {} is not a folder", folder.display());
            return Ok(Self::at(folder));
        }
        let usual = Path::new("tools");
        let near =
            paths::entries(Path::new(".")).into_iter().flat_map(|entry| [entry.join(usual), entry]);
        let mut candidates = [usual.into()].into_iter().chain(near).map(|folder| Self::at(&folder));
        let found = candidates.find(|tools| tools.judge().is_ok());
        found.or_else(|| usual.is_dir().then(|| Self::at(usual))).context(
            "there is no tools/ here; unpack the contest's tools.zip in this folder, or give --tools DIR",
        )
    }

    /// Whether contests give one of their programs this name.
    pub fn is_usual(name: &str) -> bool {
        name == "gen" || JUDGES.iter().any(|&(judge, _)| judge == name)
    }

    /// Whether the programs are built by cargo.
    pub fn is_package(&self) -> bool {
        self.is_awaited || self.manifest().is_file()
    }

    /// The judge's command, and whether it is interactive.
    pub fn judge(&self) -> Result<(Vec<String>, bool)> {
        let found = JUDGES.iter().find_map(|&(name, kind)| Some((self.program(name)?, kind)));
        found.with_context(|| {
            format!("{} has no `tester`, `vis` or `score` to judge answers", self.folder.display())
        })
    }

    /// The command for the program `name`: a cargo binary, a ready-built one, or a Python script.
    pub fn program(&self, name: &str) -> Option<Vec<String>> {
        let built = self.folder.join("target/release").join(name);
        let (ready, script) = (self.folder.join(name), self.folder.join(name).with_extension("py"));
        if self.builds(name) || built.is_file() {
            Some(vec![paths::program(&built)])
        } else if ready.is_file() {
            Some(vec![paths::program(&ready)])
        } else {
            script.is_file().then(|| paths::words(["python3", &paths::word(&script)]))
        }
    }

    fn builds(&self, name: &str) -> bool {
        let is_declared = || {
            let manifest: toml::Table = files::read_text(&self.manifest(), 1).ok()?.parse().ok()?;
            let mut binaries = manifest.get("bin")?.as_array()?.iter();
            Some(
                binaries
                    .any(|binary| binary.get("name").and_then(toml::Value::as_str) == Some(name)),
            )
        };
        let source = self.folder.join("src/bin").join(name);
        let is_implied = source.with_extension("rs").is_file() || source.join("main.rs").is_file();
        self.is_package() && (self.is_awaited || is_implied || is_declared() == Some(true))
    }

    fn manifest(&self) -> PathBuf {
        self.folder.join("Cargo.toml")
    }
}
