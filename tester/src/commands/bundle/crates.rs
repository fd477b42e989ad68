//! Which crates make up a package's binary.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cargo_metadata::{DependencyKind, Package, Target};

use crate::util::cargo;

/// Root source files.
pub struct Crates {
    pub main: PathBuf,
    /// By the name that source code calls each.
    pub libraries: BTreeMap<String, PathBuf>,
}

fn package_in(folder: &Path) -> Result<Package> {
    let manifest = folder.join("Cargo.toml");
    let manifest = manifest.canonicalize().with_context(|| {
        format!("no Rust package to bundle: cannot read {}", manifest.display())
    })?;
    let mut packages = cargo::packages(&manifest, "cargo")?.into_iter();
    packages.find(|package| package.manifest_path == manifest).with_context(|| {
        format!("{} is a workspace; name the solver's own folder", manifest.display())
    })
}

/// Adds the library of `package`, and those that it reaches by path. Crates from a registry are
/// left as they are, since the contest supplies the usual ones.
fn gather(
    package: &Package,
    rename: Option<&String>,
    libraries: &mut BTreeMap<String, PathBuf>,
) -> Result<()> {
    for library in package.targets.iter().filter(|target| target.is_lib()) {
        let name = rename.unwrap_or(&library.name).replace('-', "_");
        if libraries.insert(name, library.src_path.clone().into()).is_some() {
            return Ok(());
        }
    }
    for dependency in &package.dependencies {
        if let (DependencyKind::Normal, Some(folder)) = (dependency.kind, &dependency.path) {
            gather(&package_in(folder.as_ref())?, dependency.rename.as_ref(), libraries)?;
        }
    }
    Ok(())
}

pub fn of_package(folder: &Path) -> Result<Crates> {
    let package = package_in(folder)?;
    let is_chosen = |binary: &&Target| {
        binary.is_bin() && package.default_run.as_ref().is_none_or(|name| *name == binary.name)
    };
    let [binary] = package.targets.iter().filter(is_chosen).collect::<Vec<_>>()[..] else {
        bail!("{} must have one binary, or name one with `default-run`", package.manifest_path);
    };
    let mut libraries = BTreeMap::new();
    gather(&package, None, &mut libraries)?;
    Ok(Crates { main: binary.src_path.clone().into(), libraries })
}
