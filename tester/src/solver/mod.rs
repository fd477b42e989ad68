//! Finding and building a solver, and freezing it for the length of a run.

mod build;
mod compilation;
mod identity;
mod recipe;
mod revision;
mod snapshot;
mod stored;
mod variant;
mod watched;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;

pub use self::build::BuildFailed;
use self::build::Builder;
use self::recipe::Recipe;
use self::revision::Checkout;
use self::snapshot::Snapshot;
use crate::config::Config;
use crate::model::{SolverInfo, Variables};
use crate::process::{Launch, Scratch};
use crate::store::history::History;
use crate::store::source::{self, Capture, Rules, Source};

/// Which solver the user asked for. The default is the project's own.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The NAME of a `[solvers.NAME]`.
    pub name: Option<String>,
    /// Empty for the one in `tester.toml` or, failing that, the one beside the tester.
    pub command: Vec<String>,
    pub env: Variables,
    pub revision: Option<String>,
    /// The run whose stored solver is wanted.
    pub again: Option<String>,
    pub no_build: bool,
}

/// The project that a solver belongs to.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub root: &'a Path,
    pub config: &'a Config,
    pub history: &'a History,
    /// What is no source. With `None` the source is not stored, and the fingerprint of a script
    /// may miss its modules.
    pub rules: Option<&'a Rules>,
    pub notify: fn(Notice),
}

/// What a user should hear while a solver is prepared.
#[derive(Debug, thiserror::Error)]
pub enum Notice {
    #[error("{0}")]
    BuildOutput(String),
    #[error("warning: {0}")]
    Source(source::Warning),
    #[error(
        "warning: the solver of run {0} had to be built again from its stored source, and the \
         result is not the same file"
    )]
    Rebuilt(String),
}

/// Where a solver's source came from.
#[derive(Default)]
pub struct Origin {
    pub commit: Option<String>,
    pub dirty: bool,
    /// The uncommitted change.
    pub patch: Vec<u8>,
    pub source: Option<Source>,
}

/// A solver that later builds and edits cannot change.
#[derive(Default)]
pub struct Solver {
    pub launch: Launch,
    pub info: SolverInfo,
    /// The fingerprint that runs and studies of format 1 have for it.
    pub released_fingerprint: String,
    pub origin: Origin,
    /// `None` for a solver that another machine's tester has frozen.
    frozen: Option<(Arc<Workspace>, Arc<Snapshot>)>,
}

/// The folder that a solver is built in, and what all its variants share.
struct Workspace {
    recipe: Recipe,
    builder: Builder,
    scratch: PathBuf,
    revision: Option<String>,
    /// The source that variants are built from, with each file's hash.
    inputs: Vec<(PathBuf, String)>,
    stderr_kib: Option<usize>,
    /// Holds the folder, if it is not the project's own.
    copy: Option<Scratch>,
}

impl Solver {
    pub fn prepare(site: Site<'_>, request: &Request) -> Result<Self> {
        if let Some(run) = &request.again {
            return stored::again(site, &site.history.get(run)?, &request.env);
        }
        let checkout = request.revision.as_deref().map(|name| Checkout::of(name, site.root));
        let checkout = checkout.transpose()?;
        let recipe = Recipe::choose(site.config, checkout.as_ref(), request)?;
        let mut workspace = Workspace::new(site, recipe)?;
        workspace.builder.is_skipped = request.no_build && checkout.is_none();
        if let Some(Checkout { commit, folder, scratch }) = checkout {
            workspace.revision = Some(commit);
            workspace.move_to(folder, scratch);
        }
        let _lock = workspace.builder.lock(&workspace.recipe.build);
        // Before the build, which an edit made while it runs would not reach.
        let mut origin = workspace.capture(site)?;
        let env = workspace.recipe.env.clone();
        let start = SystemTime::now();
        let mut snapshot = workspace.freeze(&env, Some(site.notify))?;
        if env.keys().any(|name| workspace.recipe.builds_with(name)) {
            workspace.note_inputs(origin.source.as_ref(), start);
        }
        if snapshot.is_interpreted() && !workspace.recipe.build.is_empty() {
            // The build may have written modules.
            origin.source = workspace.capture(site)?.source;
        }
        snapshot.add_modules(origin.source.as_ref())?;
        Ok(Self { origin, ..Self::assemble(workspace.into(), snapshot.into(), env)? })
    }

    /// A solver that another machine's tester has frozen, and keeps the record of.
    pub fn shipped(launch: Launch) -> Self {
        Self { launch, ..Self::default() }
    }

    /// What another machine needs: the copies that `launch` names, and the files that they name.
    pub fn files(&self) -> Vec<PathBuf> {
        self.frozen.as_ref().map(|(_, snapshot)| snapshot.files()).unwrap_or_default()
    }

    /// Fails if a file that the solver loads, and that could not be copied, has changed.
    pub fn check_unchanged(&self) -> Result<()> {
        self.frozen.as_ref().map_or(Ok(()), |(_, snapshot)| snapshot.watched.check_unchanged())
    }

    fn assemble(
        workspace: Arc<Workspace>,
        snapshot: Arc<Snapshot>,
        env: Variables,
    ) -> Result<Self> {
        let Workspace { recipe, revision, builder, copy, .. } = &*workspace;
        let mut launch = snapshot.launch.clone();
        for word in &mut launch.args {
            *word = word.to_str().map_or(word.clone(), |word| recipe::fill(word, &env).into());
        }
        launch.env = env.clone();
        launch.stderr_kib = workspace.stderr_kib;
        launch.folder = copy.is_some().then(|| builder.folder.clone());
        let mut info = SolverInfo {
            name: recipe.name.clone(),
            command: recipe.run.clone(),
            env,
            revision: revision.clone(),
            fingerprint: String::new(),
        };
        info.fingerprint = identity::fingerprint(&info, &[&snapshot.digest, &snapshot.modules])?;
        Ok(Self {
            launch,
            released_fingerprint: identity::fingerprint(&info, &[&snapshot.digest])?,
            info,
            origin: Origin::default(),
            frozen: Some((workspace, snapshot)),
        })
    }
}

impl Workspace {
    fn new(site: Site<'_>, recipe: Recipe) -> Result<Self> {
        let cache = site.history.folder("cache/builds")?;
        let builder = Builder { folder: site.root.into(), cache: Some(cache), is_skipped: false };
        let scratch = site.history.folder("scratch")?;
        let stderr_kib = site.config.run.stderr_limit.map(|kib| kib as usize);
        Ok(Self {
            recipe,
            builder,
            scratch,
            inputs: Vec::new(),
            stderr_kib,
            revision: None,
            copy: None,
        })
    }

    fn move_to(&mut self, folder: PathBuf, copy: Scratch) {
        self.builder = Builder { folder, cache: None, is_skipped: false };
        self.copy = Some(copy);
    }

    fn capture(&self, site: Site<'_>) -> Result<Origin> {
        let Some(rules) = site.rules else { return Ok(Origin::default()) };
        let Capture { source, commit, dirty, patch, warnings } =
            site.history.sources().capture(&self.builder.folder, rules)?;
        warnings.into_iter().map(Notice::Source).for_each(site.notify);
        Ok(match self.revision.clone() {
            None => Origin { commit, dirty, patch, source: Some(source) },
            commit => Origin { commit, source: Some(source), ..Origin::default() },
        })
    }

    /// Builds the solver with these variables, and copies the result.
    fn freeze(&self, env: &Variables, notify: Option<fn(Notice)>) -> Result<Snapshot> {
        let steps =
            Vec::from_iter(self.recipe.build.iter().map(|step| recipe::fill_all(step, env)));
        let mut command = self.recipe.located.clone().unwrap_or_else(|| self.recipe.run.clone());
        command[0] = self.builder.build(&steps, recipe::fill(&command[0], env), notify)?;
        Snapshot::take(&command, &self.builder.folder, &self.scratch)
    }
}
