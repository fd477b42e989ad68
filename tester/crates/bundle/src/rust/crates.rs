//! The crates that make up a solver, as cargo resolves them for the judge's platform.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{DependencyKind, Metadata, Package, PackageId, TargetKind};
use treant_core::model::Variables;
use treant_process::files;

/// The module that holds the libraries in the bundle.
pub const ROOT: &str = "_bundled";
const JUDGES_PLATFORM: &str = "x86_64-unknown-linux-gnu";

/// The solver's binary, or a library that the judge does not have.
#[derive(Default)]
pub struct Crate {
    /// Its name under [`ROOT`]. Empty for the solver.
    pub module: String,
    pub root: PathBuf,
    pub edition: u16,
    pub features: BTreeSet<String>,
    /// What cargo gives `env!`.
    pub variables: BTreeMap<&'static str, String>,
    /// What the build's environment gives it.
    pub settings: Variables,
    /// The modules of its dependencies, by the names that it calls them.
    pub libraries: BTreeMap<String, String>,
    pub registry: Vec<RegistryCrate>,
    pub is_proc_macro: bool,
    /// The package's name, if it has a build script.
    pub scripted: Option<String>,
    /// The licence and address that its manifest gives.
    pub credit: Option<String>,
}

/// A dependency from a registry, which is left for the judge to supply.
pub struct RegistryCrate {
    pub package: String,
    pub version: String,
    /// What the judge calls it, and what the code does.
    pub name: String,
    pub alias: String,
}

impl Crate {
    /// The path that stands for its `crate`.
    pub fn path(&self) -> String {
        format!("crate::{ROOT}::{}", self.module)
    }

    pub fn prelude(&self) -> String {
        format!("crate::{ROOT}::{}_prelude", self.module)
    }

    pub fn needs_prelude(&self) -> bool {
        let renames = self.registry.iter().any(|published| published.alias != published.name);
        !self.module.is_empty() || !self.libraries.is_empty() || renames
    }
}

pub struct Graph {
    pub metadata: Metadata,
    /// The features of each package that is built, by its name and version.
    features: BTreeMap<String, BTreeSet<String>>,
    /// By module.
    pub libraries: BTreeMap<String, Crate>,
    modules: BTreeMap<PackageId, String>,
}

impl Graph {
    /// Asks cargo about `package`, built with these feature `flags`.
    pub fn of(package: &Package, flags: &[String]) -> Result<Self> {
        let manifest = package.manifest_path.as_std_path();
        let flags = Vec::from_iter(flags.iter().map(String::as_str));
        let platform = ["--filter-platform", JUDGES_PLATFORM];
        let metadata = metadata(manifest, &[&platform, &flags[..]].concat())?;
        // The metadata's features are those of the whole workspace and its tests, taken together.
        let name = format!("{}@{}", package.name, package.version);
        let tree = ["tree", "--edges=normal", "--prefix=none", "--format={f}|{p}"];
        let subject = ["--package", &name, "--target", JUDGES_PLATFORM];
        let tree = ask_cargo(manifest, &[&tree, &subject, &flags[..]].concat())?;
        let mut features = BTreeMap::<String, BTreeSet<String>>::new();
        for (list, package) in tree.lines().filter_map(|line| line.split_once('|')) {
            let key = package.split(" (").next().unwrap_or_default();
            let list = list.split(',').filter(|name| !name.is_empty());
            features.entry(key.into()).or_default().extend(list.map(String::from));
        }
        Ok(Self { metadata, features, libraries: BTreeMap::new(), modules: BTreeMap::new() })
    }

    /// The crate of `package` that starts at `root`. Its libraries join [`Graph::libraries`].
    pub fn binary(&mut self, package: &Package, root: PathBuf) -> Crate {
        let mut binary = Crate { root, ..self.describe(package) };
        if let Some(library) = library_of(package) {
            binary.libraries.insert(library.name.replace('-', "_"), self.module(package));
        }
        binary
    }

    fn module(&mut self, package: &Package) -> String {
        if let Some(module) = self.modules.get(&package.id) {
            return module.clone();
        }
        let mut module = package.name.replace('-', "_");
        while self.modules.values().any(|taken| *taken == module)
            || syn::parse_str::<syn::Ident>(&module).is_err()
        {
            module.push('_');
        }
        self.modules.insert(package.id.clone(), module.clone());
        let target = library_of(package);
        let facts = [&package.license, &package.repository];
        let facts: Vec<&str> = facts.into_iter().flatten().map(String::as_str).collect();
        let library = Crate {
            module: module.clone(),
            root: target.map(|target| target.src_path.clone().into()).unwrap_or_default(),
            is_proc_macro: target.is_some_and(|target| target.is_proc_macro()),
            credit: (!facts.is_empty()).then(|| format!("{}: {}", package.name, facts.join(", "))),
            ..self.describe(package)
        };
        self.libraries.insert(module.clone(), library);
        module
    }

    fn describe(&mut self, package: &Package) -> Crate {
        let folder = files::folder_of(package.manifest_path.as_ref());
        let has_script = package.targets.iter().any(|target| target.is_custom_build());
        let mut described = Crate {
            edition: package.edition.as_str().parse().unwrap_or(u16::MAX),
            features: self.features_of(package).unwrap_or_default(),
            scripted: has_script.then(|| package.name.to_string()),
            variables: BTreeMap::from([
                ("CARGO_MANIFEST_DIR", folder.display().to_string()),
                ("CARGO_PKG_NAME", package.name.to_string()),
                ("CARGO_PKG_VERSION", package.version.to_string()),
            ]),
            ..Crate::default()
        };
        let edges = self.metadata.resolve.as_ref().map(|resolve| resolve[&package.id].deps.clone());
        for edge in edges.into_iter().flatten() {
            let dependency = self.metadata[&edge.pkg].clone();
            let is_used = edge.dep_kinds.iter().any(|used| used.kind == DependencyKind::Normal);
            if !is_used || self.features_of(&dependency).is_none() {
                continue;
            }
            if dependency.source.as_ref().is_none_or(|source| source.repr.starts_with("git+")) {
                described.libraries.insert(edge.name, self.module(&dependency));
            } else if let Some(library) = library_of(&dependency) {
                described.registry.push(RegistryCrate {
                    package: dependency.name.to_string(),
                    version: dependency.version.to_string(),
                    name: library.name.replace('-', "_"),
                    alias: edge.name,
                });
            }
        }
        described
    }

    /// `None` if the solver's build has no use for the package.
    fn features_of(&self, package: &Package) -> Option<BTreeSet<String>> {
        self.features.get(&format!("{} v{}", package.name, package.version)).cloned()
    }
}

fn library_of(package: &Package) -> Option<&cargo_metadata::Target> {
    let kinds = [TargetKind::Lib, TargetKind::RLib, TargetKind::ProcMacro];
    package.targets.iter().find(|target| target.kind.iter().any(|kind| kinds.contains(kind)))
}

pub fn metadata(manifest: &Path, flags: &[&str]) -> Result<Metadata> {
    let text = ask_cargo(manifest, &[&["metadata", "--format-version=1"], flags].concat())?;
    serde_json::from_str(&text).context("cannot read cargo's metadata")
}

fn ask_cargo(manifest: &Path, arguments: &[&str]) -> Result<String> {
    let output =
        Command::new("cargo").args(arguments).arg("--manifest-path").arg(manifest).output();
    let output = output.context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo: {}", files::decode(output.stderr).trim());
    Ok(files::decode(output.stdout))
}
