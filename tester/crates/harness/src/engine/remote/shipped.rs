//! A solver on its way to another machine, with the files that it is known or likely to read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use treant_core::model::{Content, Role, Timing, Variables};
use treant_process::{Launch, files, symlink, warm_up};

use super::archive::{Archive, WorkerSettings, mirror, route};
use crate::inputs::{Inputs, Lending, Mirror, Places, Suspects, View};
use crate::solver::Solver;
use crate::store::source::{is_code, is_secret};

/// A solver as workers call it. Relative paths start from the archive.
#[derive(Serialize, Deserialize)]
pub struct Shipped {
    program: PathBuf,
    args: Vec<OsString>,
    env: Variables,
    unset: Vec<String>,
    timing: Timing,
    stderr_kib: Option<usize>,
    /// The project's folder and that of its cases, on the user's machine.
    root: PathBuf,
    in_dir: PathBuf,
    mirror: Option<PathBuf>,
    /// Whether all of it is in the mirror, and not in a shared folder.
    is_copied: bool,
    programs: Vec<PathBuf>,
    named: Vec<String>,
    pins: Vec<(String, Content, Option<PathBuf>)>,
}

impl Shipped {
    /// Adds to `archive` what it lacks of `solver`.
    pub fn of(solver: &Solver, archive: &mut Archive) -> Result<Self> {
        let (view, launch) = (&solver.view, solver.launch.clone());
        view.inputs.begin(SystemTime::now());
        let mut env = view.inputs.variables();
        env.extend(launch.env);
        let pins = view.inputs.pinned().into_iter();
        let mut shipped = Self {
            program: launch.program,
            args: launch.args,
            env,
            unset: launch.unset,
            timing: launch.timing,
            stderr_kib: launch.stderr_kib,
            root: view.inputs.places.root.clone(),
            in_dir: archive.in_dir.clone(),
            mirror: launch.private,
            is_copied: false,
            programs: view.programs.iter().cloned().collect(),
            named: view.named.iter().cloned().collect(),
            pins: pins.map(|(key, (content, copy))| (key, content, copy)).collect(),
        };
        if let Some(tree) = archive.tree_of(solver)? {
            shipped.copy_into(&tree, solver, archive)?;
        }
        Ok(shipped)
    }

    fn copy_into(&mut self, tree: &str, solver: &Solver, archive: &mut Archive) -> Result<()> {
        let view = &solver.view;
        let places = &view.inputs.places;
        let in_tree = |key: &str| mirror(tree, &places.path(key));
        // Where each file that a word may name was, and what it stands for.
        let mut moved = Vec::new();
        self.programs.clear();
        for (key, path) in solver.programs() {
            archive.add(path, &in_tree(key))?;
            self.programs.push(in_tree(key));
            moved.push((path.clone(), places.path(key)));
        }
        let may_go = |key: &str| {
            view.inputs.is_seen_to_read(key) || !is_secret(&view.physical(""), key.as_ref())
        };
        self.pins.retain(|(key, ..)| may_go(key) && !self.programs.contains(&in_tree(key)));
        for (key, _, copy) in &mut self.pins {
            archive.add(&copy.take().unwrap_or_else(|| view.physical(key)), &in_tree(key))?;
            *copy = Some(in_tree(key));
        }
        let mut likely = self.named.clone();
        // An interpreter may list a folder and never ask for what it misses, so it gets all code.
        if self.programs.is_empty() || !self.named.is_empty() {
            likely.extend(solver.source_files().cloned());
            likely.extend(view.suspects().into_iter().filter(|key| is_code(key.as_ref())));
        }
        for key in likely.iter().filter(|key| view.physical(key).is_file() && may_go(key)) {
            archive.add(&view.physical(key), &in_tree(key))?;
        }

        let original = |word: &Path| {
            let is_it = |(copy, _): &&(PathBuf, PathBuf)| copy == word;
            let private = || view.mirror.as_ref()?.original_of(word);
            let named = || {
                Some(word.to_path_buf())
                    .filter(|it| it.is_absolute() && view.named.contains(&places.key(it)))
            };
            let moved = moved.iter().find(is_it).map(|(_, original)| original.clone());
            moved.or_else(private).or_else(named)
        };
        if let Some(original) = original(&self.program) {
            self.program = mirror(tree, &original);
        }
        for word in &mut self.args {
            if let Some(original) = original(word.as_ref()) {
                *word = route(&self.root, &original).into();
            }
        }
        (self.mirror, self.is_copied) = (Some(tree.into()), true);
        Ok(())
    }

    /// The solver, on a worker.
    pub fn unpack(self, archive: &Path, settings: &WorkerSettings) -> Result<Solver> {
        let places =
            Places::at(self.root.clone(), &[&self.in_dir, &archive.join(&settings.in_dir)]);
        let inputs = Arc::new(Inputs::new(Role::Solver, places, None));
        // A file's age is judged at home, by that machine's clock.
        inputs.begin(SystemTime::now() + Duration::from_secs(u32::MAX.into()));
        for (key, content, copy) in self.pins {
            inputs.pin_to(&key, content, copy.map(|copy| archive.join(copy)));
        }
        let mut view = View::new(inputs, Suspects::Named);
        let lending = if self.is_copied { Lending::Nothing } else { Lending::Everything };
        view.mirror =
            self.mirror.map(|folder| Mirror { folder: archive.join(folder), lending }.into());
        view.works_in_mirror = self.is_copied;
        view.programs = self.programs.iter().map(|path| archive.join(path)).collect();
        view.named = self.named.into_iter().collect();
        if let Some(mirror) = view.mirror.as_ref().filter(|_| self.is_copied) {
            let cases = mirror.copy_of(&self.in_dir);
            files::make_folder(files::folder_of(&cases))?;
            // Another worker may have made it.
            let _ = symlink(archive.join(&settings.in_dir), cases);
        }
        let launch = Launch {
            program: locate(archive.join(self.program))?,
            args: self.args,
            env: self.env,
            unset: self.unset,
            timing: self.timing,
            folder: Some(view.physical("")),
            stderr_kib: self.stderr_kib,
            private: view.mirror.as_ref().map(|mirror| mirror.folder.clone()),
            ..Launch::default()
        };
        warm_up(&launch);
        Ok(Solver::shipped(launch, view))
    }
}

/// An interpreter is not shipped, and may lie elsewhere on this machine.
fn locate(program: PathBuf) -> Result<PathBuf> {
    let name = program.file_name().unwrap_or_default();
    if program.is_file() {
        return Ok(program);
    }
    which::which(name).ok().with_context(|| {
        format!("cannot run the solver: `{}` is not installed there", name.display())
    })
}
