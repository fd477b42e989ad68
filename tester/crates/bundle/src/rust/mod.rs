//! Bundling Rust: a binary, with the libraries that the judge lacks as modules after it.

mod binary;
mod cfg;
mod compiler;
mod crates;
mod embed;
mod file;
mod inline;
mod names;
mod tokens;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use treant_core::model::Variables;
use treant_core::text::printable;
use treant_harness::events::Events;
use treant_harness::language::Invocation;
use treant_harness::project::Project;

use self::compiler::RustCompiler;
use self::crates::{Crate, Graph, ROOT};
use self::inline::{InlinedCrate, inline};
use crate::toolchain::Program;
use crate::values::Values;
use crate::{Joined, JoinedCode};

/// The edition of a file in no package, unless its build gives one.
const USUAL_EDITION: u16 = 2021;

impl<'a> InlinedCrate<'a> {
    /// The modules of the libraries that its code names.
    fn uses(&self) -> Vec<&'a String> {
        let named = self.of.libraries.iter().filter(|(name, _)| self.found.words.contains(*name));
        named.map(|(_, module)| module).collect()
    }

    /// The lines that give its exported macros their own names.
    fn macro_imports(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let mut lines = String::new();
        for (name, conditions) in self.found.macros.iter().filter(|(name, _)| is_wanted(name)) {
            let unique = names::exported(&self.of.module, name);
            lines += &format!("{conditions}pub use crate::{unique} as {name};\n");
        }
        lines
    }

    /// The module that stands in for its dependencies.
    fn prelude(&self, libraries: &BTreeMap<&String, InlinedCrate<'_>>) -> String {
        let mut lines = self.macro_imports(|name| !names::is_std_macro(name));
        let aliases = self.found.aliases.iter().map(|(module, alias)| (alias, module));
        for (alias, module) in self.of.libraries.iter().chain(aliases) {
            if libraries.contains_key(module) {
                lines += &format!("pub use super::{module} as {alias};\n");
            }
        }
        for published in self.of.registry.iter().filter(|found| found.alias != found.name) {
            lines += &format!("pub use ::{} as {};\n", published.name, published.alias);
        }
        for source in self.found.macro_sources.iter().filter_map(|module| libraries.get(module)) {
            let is_own = |name: &str| self.found.macros.iter().any(|(own, _)| own == name);
            lines += &source.macro_imports(|name| !is_own(name));
        }
        format!("pub mod {}_prelude {{\n{lines}}}\n", self.of.module)
    }
}

struct JoinedRust {
    code: String,
    compiler: RustCompiler,
}

impl JoinedCode for JoinedRust {
    fn code(&self) -> &str {
        &self.code
    }

    /// Its comments are gone already.
    fn text(&self, variables: &Variables, _: bool) -> Result<String> {
        variables::with_variables(&self.code, variables)
    }

    fn compile(&self, text: &str, folder: &Path, project: &Project) -> Result<Program> {
        self.compiler.compile(text, folder, project)
    }
}

/// The file in which the binary starts that the project's cargo command builds.
pub fn main_file(calls: &[Invocation]) -> Option<PathBuf> {
    binary::find(None, None, calls).ok().map(|target| target.root)
}

/// Joins the binary that `path` and `binary` name. `flags` are cargo's, if the user gave
/// any features in place of those in the project's `calls`.
pub fn join(
    path: Option<&Path>,
    binary: Option<&str>,
    mut flags: Vec<String>,
    calls: &[Invocation],
    values: &mut Values,
    events: &Events,
) -> Result<Joined> {
    let target = binary::find(path, binary, calls)?;
    let mut graph = None;
    let mut solver = match &target.package {
        Some(package) => {
            if flags.is_empty() {
                flags = binary::feature_flags(package, calls);
                if flags.iter().any(|flag| flag != "--no-default-features") {
                    events.warn(format!(
                        "the file has the features of the build ({}); if those are for local use, give --features ''",
                        flags.join(" ")
                    ));
                }
            }
            graph.insert(Graph::of(package, &flags)?).binary(package, target.root)
        }
        None => {
            let edition =
                calls.iter().find_map(|call| call.values(&["--edition"]).pop()?.parse().ok());
            let edition = edition.unwrap_or(USUAL_EDITION);
            Crate { root: target.root, edition, ..Crate::default() }
        }
    };

    solver.settings = values.of_compiler(calls);
    for library in graph.iter_mut().flat_map(|graph| graph.libraries.values_mut()) {
        library.settings.clone_from(&solver.settings);
    }

    let main = inline(&solver, None)?;
    let mut libraries = BTreeMap::new();
    let mut wanted = main.uses();
    while let Some((module, graph)) = wanted.pop().zip(graph.as_ref()) {
        if libraries.contains_key(module) {
            continue;
        }
        let library = &graph.libraries[module];
        ensure!(
            !library.is_proc_macro,
            "{} is a procedural macro, which cannot be part of one file",
            library.root.display()
        );
        let part = inline(library, Some(&main))?;
        wanted.extend(part.uses());
        libraries.insert(module, part);
    }

    let parts: Vec<&InlinedCrate<'_>> = [&main].into_iter().chain(libraries.values()).collect();
    for part in &parts {
        for name in part.found.two_faced.intersection(&part.found.calls) {
            events.warn(format!(
                "`{name}!` tests a feature of its caller; the library's own calls get the solver's"
            ));
        }
        if let Some(package) = &part.of.scripted {
            events.warn(format!("{package} has a build script, which the judge will not run"));
        }
    }
    let mut settings = solver.settings.clone();
    settings.retain(|name, _| parts.iter().any(|part| part.found.settings.contains(name)));
    values.place_built_in(&settings);
    let features = solver.features.iter().map(String::as_str).filter(|name| *name != "default");
    let features = Vec::from_iter(features).join(", ");
    let compiler = RustCompiler::new(&parts, graph.as_ref().map(|graph| &graph.metadata));
    Ok(Joined {
        code: Box::new(JoinedRust { code: text_of(&parts, &libraries), compiler }),
        files: parts.iter().flat_map(|part| part.found.files.clone()).collect(),
        unused: Vec::new(),
        remark: if features.is_empty() { features } else { format!(" (features: {features})") },
    })
}

/// `parts` are the solver and then the `libraries`.
fn text_of(parts: &[&InlinedCrate<'_>], libraries: &BTreeMap<&String, InlinedCrate<'_>>) -> String {
    let mut attributes = BTreeSet::new();
    let mut items = BTreeSet::new();
    for part in parts {
        attributes.extend(part.found.root_attributes.iter().map(|line| format!("{line}\n")));
        items.extend(part.found.root_items.iter().map(|line| format!("{line}\n")));
    }
    // A library has parts that this binary does not use, and the judge's edition is stricter.
    let mut text = String::from("#![allow(unused, static_mut_refs)]\n");
    text.extend(attributes);
    text += parts[0].text.trim();
    text += "\n";
    text.extend(items);
    if parts[0].of.needs_prelude() {
        text += &format!("\n#[allow(warnings)]\npub mod {ROOT} {{\n");
        text.extend(parts.iter().map(|part| part.prelude(libraries)));
        for (module, library) in libraries {
            text.extend(library.of.credit.iter().map(|it| format!("\n// {}", printable(it))));
            let macros = library.macro_imports(|_| true);
            text += &format!("\npub mod {module} {{\n{}\n{macros}}}\n", library.text.trim());
        }
        text += "}\n";
    }
    text
}
