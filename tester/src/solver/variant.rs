//! One solver with other values of its variables, as `tune` and `--again --env` need.

use std::fs;
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::watched::MAX_FILE_MIB;
use super::{Solver, Workspace};
use crate::config;
use crate::model::Variables;
use crate::process::Launch;
use crate::store::source::Source;
use crate::util::files;

impl Solver {
    /// This solver with further variables. It is built again only if the build names one of them.
    pub fn variant(&self, setting: &Variables) -> Result<Self> {
        let mut env = self.info.env.clone();
        env.extend(setting.clone());
        let Some((workspace, snapshot)) = self.frozen.clone() else {
            return Ok(Self::shipped(Launch { env, ..self.launch.clone() }));
        };
        let is_changed = |name: &String| self.info.env.get(name) != env.get(name);
        if !setting.keys().any(|name| is_changed(name) && self.builds_with(name)) {
            return Self::assemble(workspace, snapshot, env);
        }
        let _lock = workspace.builder.lock(&workspace.recipe.build);
        let built = workspace.freeze(&env, None);
        snapshot.put_back()?;
        workspace.check_inputs()?;
        let mut snapshot = built?;
        snapshot.add_modules(self.origin.source.as_ref())?;
        Self::assemble(workspace, snapshot.into(), env)
    }

    /// Whether another value of this variable needs another build.
    pub fn builds_with(&self, name: &str) -> bool {
        self.frozen.as_ref().is_some_and(|(workspace, _)| workspace.recipe.builds_with(name))
    }
}

impl Workspace {
    /// Notes the code that a build begun at `start` has read, and did not write itself.
    pub(super) fn note_inputs(&mut self, source: Option<&Source>, start: SystemTime) {
        for file in source.iter().flat_map(|source| &source.files) {
            let path = files::within(&self.builder.folder, &file.path);
            let is_older = || {
                fs::metadata(&path).and_then(|meta| meta.modified()).is_ok_and(|time| time < start)
            };
            if file.is_code() && file.path != config::FILE && is_older() {
                self.inputs.push((path, file.hash.clone()));
            }
        }
    }

    /// Variants are built in the user's folder, since a build may need what lies round it.
    fn check_inputs(&self) -> Result<()> {
        for (path, hash) in &self.inputs {
            ensure!(
                files::read(path, MAX_FILE_MIB)
                    .is_ok_and(|bytes| files::short_hash(&bytes) == *hash),
                "{} has changed, so further settings would be built from other code; restore it to resume",
                path.display()
            );
        }
        Ok(())
    }
}
