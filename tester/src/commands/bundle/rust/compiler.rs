//! Building a Rust bundle as the judge would: alone in a package that has only registry crates.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::Metadata;

use super::crates::Crate;
use crate::commands::bundle::Warning;
use crate::commands::bundle::proof::{self, Compile};
use crate::process::Launch;
use crate::util::files;

const JUDGES_EDITION: u16 = 2024;

pub struct Compiler {
    /// The newest among the bundled crates.
    edition: u16,
    dependencies: toml::Table,
    /// The workspace's lock file, and a folder that keeps the built dependencies for next time.
    kept: Option<(PathBuf, PathBuf)>,
}

impl Compiler {
    pub fn new(crates: &[&Crate], metadata: Option<&Metadata>) -> Self {
        let mut dependencies = toml::Table::new();
        for published in crates.iter().flat_map(|own| &own.registry) {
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
        let edition = crates.iter().map(|own| own.edition).max().unwrap_or(JUDGES_EDITION);
        Self { edition, dependencies, kept }
    }

    /// Builds the package in `folder`, and keeps a copy of its program there.
    fn build(&self, folder: &Path, edition: u16, emit: &str) -> Result<()> {
        let edition = edition.to_string();
        let dependencies = self.dependencies.clone();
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
        cargo.args.extend([emit, "--release", "--quiet", "--manifest-path"].map(Into::into));
        cargo.args.extend([path.into(), "--target-dir".into(), target.clone().into()]);
        let flags = ["--cfg=atcoder", "-Awarnings"].join("\x1f");
        cargo.env.insert("CARGO_ENCODED_RUSTFLAGS".into(), flags);
        proof::build(&cargo)?;
        if emit == "build" {
            let built = target.join("release/main");
            std::fs::copy(&built, folder.join("main")).context(built.display().to_string())?;
        }
        Ok(())
    }
}

impl Compile for Compiler {
    fn compile(&self, text: &str, folder: &Path, warnings: &mut Vec<Warning>) -> Result<PathBuf> {
        files::replace(&folder.join("src/main.rs"), text.as_bytes())?;
        if let Some((lock, _)) = &self.kept {
            std::fs::copy(lock, folder.join("Cargo.lock")).context(lock.display().to_string())?;
        }
        self.build(folder, self.edition, "build")?;
        if self.edition < JUDGES_EDITION {
            let complaint = self.build(folder, JUDGES_EDITION, "check").err();
            warnings.extend(complaint.map(Warning::OldEdition));
        }
        Ok(folder.join("main"))
    }
}
