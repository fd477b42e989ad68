//! Asking cargo what a manifest holds.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub manifest_path: PathBuf,
    pub default_run: Option<String>,
    targets: Vec<Target>,
    pub dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    kind: Vec<String>,
    pub src_path: PathBuf,
}

#[derive(Deserialize)]
pub struct Dependency {
    /// `None` for one that the built program uses.
    pub kind: Option<String>,
    pub rename: Option<String>,
    pub path: Option<PathBuf>,
}

impl Package {
    /// Its targets of one kind, such as `bin` or `lib`.
    pub fn targets(&self, kind: &str) -> impl Iterator<Item = &Target> {
        self.targets.iter().filter(move |target| target.kind.iter().any(|own| own == kind))
    }
}

/// The packages of the workspace that `manifest` is in. If cargo complains, `refusal` goes first.
pub fn packages(manifest: &Path, refusal: &str) -> Result<Vec<Package>> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--no-deps", "--format-version=1", "--manifest-path"]).arg(manifest);
    let output = cargo.output().context("cannot run cargo")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{refusal}: {}", complaint.trim());
    Ok(serde_json::from_slice::<Metadata>(&output.stdout)?.packages)
}
