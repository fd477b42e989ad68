//! Asking cargo which crates make up a package's binary.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

/// Root source files.
pub struct Crates {
    pub main: PathBuf,
    /// By the name that source code calls each.
    pub libraries: BTreeMap<String, PathBuf>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    default_run: Option<String>,
    targets: Vec<Target>,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

#[derive(Deserialize)]
struct Dependency {
    /// `None` for one that the built program uses.
    kind: Option<String>,
    rename: Option<String>,
    path: Option<PathBuf>,
}

impl Package {
    fn in_folder(folder: &Path) -> Result<Self> {
        let manifest = folder.join("Cargo.toml");
        let manifest = manifest.canonicalize().with_context(|| {
            format!("no Rust package to bundle: cannot read {}", manifest.display())
        })?;
        let mut cargo = Command::new("cargo");
        cargo
            .args(["metadata", "--no-deps", "--format-version=1", "--manifest-path"])
            .arg(&manifest);
        let output = cargo.output().context("cannot run cargo")?;
        ensure!(
            output.status.success(),
            "cargo: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        let Metadata { packages } = serde_json::from_slice(&output.stdout)?;
        let package = packages.into_iter().find(|package| package.manifest_path == manifest);
        package.with_context(|| {
            format!("{} is a workspace; name the solver's own folder", manifest.display())
        })
    }

    fn targets(&self, kind: &str) -> impl Iterator<Item = &Target> {
        self.targets.iter().filter(move |target| target.kind.iter().any(|own| own == kind))
    }

    /// Adds this package's library, and those that it reaches by path. Crates from a registry are
    /// left as they are, since the contest supplies the usual ones.
    fn gather(
        &self,
        rename: Option<&String>,
        libraries: &mut BTreeMap<String, PathBuf>,
    ) -> Result<()> {
        for library in self.targets("lib") {
            let name = rename.unwrap_or(&library.name).replace('-', "_");
            if libraries.insert(name, library.src_path.clone()).is_some() {
                return Ok(());
            }
        }
        for dependency in self.dependencies.iter().filter(|dependency| dependency.kind.is_none()) {
            if let Some(folder) = &dependency.path {
                Self::in_folder(folder)?.gather(dependency.rename.as_ref(), libraries)?;
            }
        }
        Ok(())
    }
}

pub fn of_package(folder: &Path) -> Result<Crates> {
    let package = Package::in_folder(folder)?;
    let is_chosen =
        |binary: &&Target| package.default_run.as_ref().is_none_or(|name| *name == binary.name);
    let [binary] = package.targets("bin").filter(is_chosen).collect::<Vec<_>>()[..] else {
        bail!(
            "{} must have one binary, or name one with `default-run`",
            package.manifest_path.display()
        );
    };
    let mut libraries = BTreeMap::new();
    package.gather(None, &mut libraries)?;
    Ok(Crates { main: binary.src_path.clone(), libraries })
}
