//! One solver with other values of its variables, as `tune`, `--sweep` and `--again --env` need.

use std::sync::PoisonError;

use anyhow::{Context, Result, ensure};
use treant_core::model::Variables;
use treant_process::files::{self, Stamp};

use super::snapshot::Snapshot;
use super::{Solver, Workspace};
use crate::config;
use crate::events::Events;
use crate::inputs::variables::Text;
use crate::store::source::is_code;

impl Solver {
    /// This solver with further variables. It is built again only if the build names one of them.
    pub fn variant(&self, setting: &Variables) -> Result<Self> {
        let mut variant = self.with_setting(setting)?;
        // What an earlier run took from its shell, or did not have, holds for this one too.
        variant.launch.env = self.launch.env.clone().into_iter().chain(setting.clone()).collect();
        let unset = self.launch.unset.iter().filter(|it| !setting.contains_key(*it));
        variant.launch.unset.extend(unset.cloned());
        variant.launch.timing = self.launch.timing;
        variant.origin = self.origin.clone();
        Ok(variant)
    }

    fn with_setting(&self, setting: &Variables) -> Result<Self> {
        let (workspace, snapshot) =
            self.frozen.clone().context("a shipped solver has no variants")?;
        let mut env = self.info.env.clone();
        env.extend(setting.clone());
        let is_changed = |name: &&String| self.info.env.get(*name) != env.get(*name);
        let Some(name) = setting.keys().filter(is_changed).find(|name| self.builds_with(name))
        else {
            return Self::assemble(workspace, snapshot, env);
        };
        ensure!(
            workspace.stored.is_none(),
            "{name} is fixed when it is built; `tester restore` gives its source"
        );
        ensure!(!workspace.builder.is_skipped, "--no-build: each value of {name} needs a build");
        let _lock = workspace.builder.lock(&workspace.recipe.build);
        let (mut variant, _) = workspace.build_variant(&env, &snapshot, false)?;
        let values = workspace.built_in(&env);
        let mut made = workspace.made.lock().unwrap_or_else(PoisonError::into_inner);
        made.entry(snapshot.digest.clone()).or_insert_with(|| workspace.built_in(&self.info.env));
        let twin =
            |variant: &Snapshot| made.get(&variant.digest).filter(|&it| *it != values).cloned();
        if twin(&variant).is_some() {
            let is_whole;
            (variant, is_whole) = workspace.build_variant(&env, &snapshot, true)?;
            if let Some(other) = twin(&variant).filter(|_| !is_whole) {
                anyhow::bail!(
                    "the build makes the same program for {other} and for {values}; have it compile \
                     everything afresh, so that the value reaches the program"
                );
            }
        }
        made.insert(variant.digest.clone(), values);
        drop(made);
        Self::assemble(workspace, variant.into(), env)
    }

    /// Whether another value of this variable needs another build.
    pub fn builds_with(&self, name: &str) -> bool {
        let Some((workspace, _)) = &self.frozen else { return false };
        workspace.stored.as_ref().unwrap_or(&workspace.recipe).builds_with(name)
    }
}

impl Workspace {
    pub(super) fn has_variants(&self) -> bool {
        !self.recipe.build.is_empty() && !self.built_in(&self.recipe.env).is_empty()
    }

    /// The values that decide which program is run, as `A=1 B=2`.
    fn built_in(&self, env: &Variables) -> String {
        let values = env.iter().filter(|(name, _)| self.recipe.builds_with(name));
        Vec::from_iter(values.map(|(name, value)| format!("{name}={value}"))).join(" ")
    }

    /// Variants are built in the user's folder, since a build may need what lies round it. Also
    /// says whether the build was seen to make all of the program.
    fn build_variant(
        &self,
        env: &Variables,
        own: &Snapshot,
        is_forced: bool,
    ) -> Result<(Snapshot, bool)> {
        self.check_sources()?;
        let named = own.view.named.iter().map(|key| self.builder.physical(key));
        let named = Vec::from_iter(named.map(|path| (Stamp::of(&path), path)));
        let mut built = self.build(env, is_forced, &Events::default());
        if let Ok((_, built)) = &mut built
            && built.sources.is_none()
        {
            // Of a build that was not watched, only this much is known.
            let written = named.into_iter().filter(|(stamp, path)| Stamp::of(path) != *stamp);
            built.outputs.extend(written.map(|(_, path)| path));
        }
        let outputs = built.as_ref().map(|(_, built)| built.outputs.clone()).unwrap_or_default();
        let variant = built.and_then(|(command, built)| {
            let made = (!self.recipe.build.is_empty()).then_some(&built.outputs[..]);
            let snapshot = Snapshot::take(self, &command, made, Text::Built)?;
            let is_whole = made.is_none() || !outputs.is_empty() && !built.has_leftovers;
            Ok((snapshot, is_whole))
        });
        own.put_back(&self.builder, &outputs)?;
        self.check_sources()?;
        variant
    }

    fn check_sources(&self) -> Result<()> {
        // Of a build that was not watched, every file is a source, its own outputs too.
        let is_sure =
            |key: &str| self.is_build_seen || is_code(key.as_ref()) && key != config::FILE;
        for (key, content) in self.built_from.iter().filter(|(key, _)| is_sure(key)) {
            ensure!(
                files::short_hash_of(&self.builder.physical(key))
                    .is_ok_and(|it| it == content.hash),
                "{key} has changed, so further settings would be built from other code; restore it to resume"
            );
        }
        Ok(())
    }
}
