//! The path that a bundle is written to: what it may not replace, and what may not stay there.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use treant_harness::config::{FILE, SolverConfig};
use treant_harness::inputs::normal;
use treant_harness::language::{Invocation, Language};
use treant_harness::project::Project;
use treant_harness::store::source::is_code;
use treant_process::files;

use crate::{Bundle, scripts};

const SETTINGS: [&str; 6] =
    [FILE, "Cargo.toml", "Cargo.lock", "Makefile", "GNUmakefile", "CMakeLists.txt"];

impl Bundle {
    /// Fails if `path` is a source or a setting, or would be on a system that ignores letter case.
    pub fn check_output(&self, path: &Path, project: &Project) -> Result<()> {
        let config = &project.config;
        let mut kept = Vec::from_iter(self.sources.iter().map(|it| project.root.join(it)));
        kept.push(project.csv());
        for solver in config.solver.iter().chain(config.solvers.values()) {
            kept.extend(inputs_of_solver(solver, &project.root));
        }
        let tools = config.problem.iter().map(|problem| Invocation::new(&problem.judge.0));
        kept.extend(tools.flat_map(|call| inputs_of(&call)));
        // A header, a script or a manifest is no bundle, whoever uses it.
        let language = self.sources.first().and_then(|main| Language::of_file(main));
        let beside = std::fs::read_dir(files::folder_of(path)).into_iter().flatten().flatten();
        let is_other_code = |it: &PathBuf| is_code(it) && Language::of_file(it) != language;
        kept.extend(beside.map(|entry| entry.path()).filter(is_other_code));

        let name = path.file_name().unwrap_or_default();
        let wanted = folded(path);
        ensure!(
            !SETTINGS.iter().any(|setting| name.eq_ignore_ascii_case(setting))
                && !kept.iter().any(|file| folded(file) == wanted)
                && folded(&project.root.join(FILE)) != wanted,
            "{} is part of the solver or of its settings; give -o another name",
            path.display()
        );
        Ok(())
    }
}

/// The files that a call names, but for what it writes.
pub fn inputs_of(call: &Invocation) -> Vec<PathBuf> {
    let words = call.words.first().map(String::as_str).into_iter().chain(call.operands());
    words.map(|word| call.folder.join(word)).filter(|path| path.is_file()).collect()
}

fn inputs_of_solver(solver: &SolverConfig, root: &Path) -> Vec<PathBuf> {
    let mut calls = scripts::calls_of(&solver.clone().into(), root);
    let steps = solver.build.iter().map(|step| step.0.clone());
    calls.extend(steps.map(|words| Invocation { folder: root.into(), words }));
    calls.iter().flat_map(inputs_of).collect()
}

/// The whole path, through any links, in lower case.
fn folded(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or(path.into());
    let real = whole
        .ancestors()
        .find_map(|known| Some(known.canonicalize().ok()?.join(whole.strip_prefix(known).ok()?)));
    normal(&real.unwrap_or(whole)).to_string_lossy().to_lowercase()
}

/// Takes an older file away from `path`, where it could be submitted by mistake. Returns where it
/// is now kept.
pub fn withdraw(path: &Path, project: &Project) -> Result<Option<PathBuf>> {
    let is_stream = path.starts_with("/dev/fd") || files::folder_of(path) == Path::new("/dev");
    if !path.is_file() || is_stream {
        return Ok(None);
    }
    let name = path.file_name().unwrap_or_default();
    let kept = project.store.history.folder("withdrawn")?.join(name);
    files::copy(path, &kept)?;
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    Ok(Some(kept))
}
