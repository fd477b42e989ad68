//! The binaries of a cargo package. Cargo is not asked: it may be missing, or pinned to a
//! toolchain that is, and it refuses a package that lies in a workspace without being a member.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{paths, survey};

pub const MANIFEST: &str = "Cargo.toml";

#[derive(Clone)]
pub struct Binary {
    pub name: String,
    pub source: PathBuf,
    pub manifest: PathBuf,
    pub is_default: bool,
}

#[derive(Deserialize)]
struct Manifest {
    package: Package,
    #[serde(default)]
    bin: Vec<Declared>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    #[serde(rename = "default-run")]
    default_run: Option<String>,
}

#[derive(Deserialize)]
struct Declared {
    name: String,
    path: Option<PathBuf>,
}

/// The binaries of the package in `folder`. None if there is no package.
pub fn binaries(folder: &Path) -> Vec<Binary> {
    let manifest = paths::tidy(&folder.join(MANIFEST));
    let Ok(Manifest { package, bin }) = toml::from_str(&survey::text(&manifest)) else {
        return Vec::new();
    };
    let mut named: Vec<(String, PathBuf)> = Vec::new();
    for Declared { name, path } in bin {
        named.extend(path.map(|path| (name, paths::tidy(&folder.join(path)))));
    }
    let mut implied = vec![(package.name, paths::tidy(&folder.join("src/main.rs")))];
    for entry in survey::entries(&folder.join("src/bin")) {
        let name = entry.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        implied.push((name, if entry.is_dir() { entry.join("main.rs") } else { entry }));
    }
    for (name, source) in implied {
        let is_taken = named.iter().any(|known| known.0 == name || known.1 == source);
        if !is_taken && source.is_file() && paths::extension(&source) == "rs" {
            named.push((name, source));
        }
    }
    let binary = |(name, source): (String, PathBuf)| Binary {
        is_default: package.default_run.as_ref() == Some(&name),
        manifest: manifest.clone(),
        name,
        source,
    };
    named.into_iter().map(binary).collect()
}
