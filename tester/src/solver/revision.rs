//! A scratch work tree of an old commit.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::recipe;
use crate::config::{Config, SolverConfig, Words};
use crate::process::Scratch;
use crate::util::git;

/// The files of a commit, outside the repository. They go when this is dropped.
pub struct Checkout {
    pub commit: String,
    /// The counterpart of the project's folder.
    pub folder: PathBuf,
    pub scratch: Scratch,
}

impl Checkout {
    pub fn of(revision: &str, here: &Path) -> Result<Self> {
        let commit = git::commit(here, revision)
            .with_context(|| format!("`{revision}` is not a commit of a git repository here"))?;
        let scratch = Scratch::new()?;
        let tree = scratch.path().join("tree");
        crate::util::files::make_folder(&tree)?;
        // With an index of its own, nothing in the user's `.git` changes, even if we are killed.
        let mut checkout = Command::new("git");
        checkout.env("GIT_DIR", git::line(here, ["rev-parse", "--absolute-git-dir"])?);
        checkout.env("GIT_INDEX_FILE", scratch.path().join("index")).env("GIT_WORK_TREE", &tree);
        checkout.args(["read-tree", "--reset", "-u", "--no-recurse-submodules", &commit]);
        git::output(checkout.current_dir(&tree)).context(format!("cannot check out {revision}"))?;
        let folder = tree.join(git::line(here, ["rev-parse", "--show-prefix"])?);
        ensure!(folder.is_dir(), "the current folder does not exist in {revision}");
        Ok(Self { commit, folder, scratch })
    }

    /// How this commit builds its solver: by its own settings, else `today`'s, else with cargo.
    pub fn solver(&self, name: Option<&str>, today: &Config) -> Result<Option<SolverConfig>> {
        let words = |line: &str| Words(line.split(' ').map(String::from).collect());
        let with_cargo = || SolverConfig {
            build: words("cargo build --release --bin solver").into(),
            run: words("target/release/solver"),
            env: Default::default(),
        };
        let own = Config::load(&self.folder)?
            .and_then(|config| recipe::configured(&config, name).ok()?);
        let own = own.map_or_else(|| recipe::configured(today, name), |own| Ok(Some(own)))?;
        let is_cargo_project = self.folder.join("Cargo.toml").exists();
        Ok(own.or_else(|| is_cargo_project.then(with_cargo)))
    }
}
