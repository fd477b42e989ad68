//! Building a Rust bundle as the judge would: alone in a package that has only registry crates.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use treant_harness::events::Events;
use treant_process::{Failed, Launch, files};

use super::InlinedCrate;
use crate::proof::{self, Compile};

const JUDGES_EDITION: u16 = 2024;

pub struct RustCompiler {
    /// The newest among the bundled crates.
    edition: u16,
    dependencies: toml::Table,
    /// The packages among those that the code never names, with what it would call each.
    unnamed: Vec<(String, String)>,
    /// The workspace's lock file, and a folder that keeps the built dependencies for next time.
    kept: Option<(PathBuf, PathBuf)>,
}

impl RustCompiler {
    pub fn new(parts: &[&InlinedCrate<'_>], metadata: Option<&Metadata>) -> Self {
        let mut dependencies = toml::Table::new();
        let words: BTreeSet<&String> = parts.iter().flat_map(|part| &part.found.words).collect();
        let mut unnamed = Vec::new();
        for published in parts.iter().flat_map(|part| &part.of.registry) {
            if published.alias == published.name && !words.contains(&published.name) {
                unnamed.push((published.package.clone(), published.name.clone()));
            }
            let version = format!("={}", published.version);
            let features: Vec<String> = published.features.iter().cloned().collect();
            let entry = toml::toml! {
                version = version
                features = features
                default-features = false
            };
            // The judge has one version of each crate.
            dependencies.entry(&published.package).or_insert(entry.into());
        }
        let kept = metadata.filter(|_| !dependencies.is_empty()).map(|metadata| {
            let lock = metadata.workspace_root.join("Cargo.lock");
            (lock.into(), metadata.target_directory.join("bundle").into())
        });
        let edition = parts.iter().map(|part| part.of.edition).max().unwrap_or(JUDGES_EDITION);
        Self { edition, dependencies, unnamed, kept }
    }

    /// Many packages list all the judge's crates, which take minutes to build. So those that the code
    /// never names are added only if they are missed, as they may be by what a derive writes.
    fn build(&self, folder: &Path, edition: u16, events: &Events) -> Result<()> {
        let mut named = self.dependencies.clone();
        named.retain(|package, _| self.unnamed.iter().all(|(unnamed, _)| unnamed != package));
        let outcome = self.build_with(named, folder, edition, events);
        let failed = outcome.as_ref().err().and_then(|error| error.downcast_ref::<Failed>());
        let misses = |failed: &Failed| {
            self.unnamed.iter().any(|(_, name)| failed.output.contains(&format!("`{name}`")))
        };
        if failed.is_some_and(misses) {
            return self.build_with(self.dependencies.clone(), folder, edition, events);
        }
        outcome
    }

    /// Builds the package in `folder`, and keeps a copy of its program there.
    fn build_with(
        &self,
        dependencies: toml::Table,
        folder: &Path,
        edition: u16,
        events: &Events,
    ) -> Result<()> {
        if let Some((lock, _)) = &self.kept {
            std::fs::copy(lock, folder.join("Cargo.lock")).context(lock.display().to_string())?;
        }
        let edition = edition.to_string();
        let manifest = toml::toml! {
            dependencies = dependencies
            [workspace]
            [package]
            name = "main"
            version = "0.0.0"
            edition = edition
        };
        let path = folder.join("Cargo.toml");
        files::replace_quickly(&path, manifest.to_string().as_bytes())?;
        let target = self.kept.as_ref().map_or(folder.join("target"), |(_, kept)| kept.clone());
        let program = which::which("cargo").context("`cargo` was not found")?;
        // It runs in the project's folder, so as to get the project's toolchain.
        let mut cargo = Launch { program, ..Launch::default() };
        cargo.args.extend(["build", "--release", "--manifest-path"].map(Into::into));
        cargo.args.extend([path.into(), "--target-dir".into(), target.clone().into()]);
        let flags = ["--cfg=atcoder", "-Awarnings"].join("\x1f");
        cargo.env.insert("CARGO_ENCODED_RUSTFLAGS".into(), flags);
        proof::build(&cargo, events)?;
        let built = target.join("release/main");
        std::fs::copy(&built, folder.join("main")).context(built.display().to_string())?;
        Ok(())
    }
}

impl Compile for RustCompiler {
    fn compile(&self, text: &str, folder: &Path, events: &Events) -> Result<PathBuf> {
        files::replace(&folder.join("src/main.rs"), text.as_bytes())?;
        match self.build(folder, JUDGES_EDITION, events) {
            Err(complaint) if self.edition < JUDGES_EDITION => {
                self.build(folder, self.edition, events)?;
                events.warn(format!(
                    "the file does not compile in the edition of 2024, which the judge uses: {complaint:#}"
                ));
            }
            built => built?,
        }
        Ok(folder.join("main"))
    }
}
