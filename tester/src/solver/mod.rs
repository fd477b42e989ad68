//! Finding and building the solver, and fixing it for the length of a run.

mod revision;
mod snapshot;
mod watched;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::revision::Checkout;
use self::snapshot::Snapshot;
use crate::config::{self, SolverConfig};
use crate::model::SolverInfo;
use crate::process::{Launch, build};
use crate::util::files;
use crate::util::text::quote;

/// Which solver the user asked for. The default is the project's own.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Empty for the one in `tester.toml` or, failing that, the one beside the tester.
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub revision: Option<String>,
}

/// A solver that later builds and edits cannot change.
pub struct Solver {
    pub launch: Launch,
    pub info: SolverInfo,
    snapshot: Option<Snapshot>,
    _checkout: Option<Checkout>,
}

impl Solver {
    /// Builds the solver of the project in `root`, and keeps its copies in `scratch`.
    pub fn prepare(
        root: &Path,
        own: Option<&SolverConfig>,
        scratch: &Path,
        request: &Request,
    ) -> Result<Self> {
        let checkout =
            request.revision.as_deref().map(|name| Checkout::of(name, root)).transpose()?;
        let folder = checkout.as_ref().map(Checkout::folder);
        let configured = match &checkout {
            Some(checkout) => checkout.solver(own)?,
            None => own.cloned(),
        };
        // A command of the user's own needs no build, except in a fresh checkout.
        let applies = |solver: &SolverConfig| {
            request.command.is_empty() || request.command == solver.run.0 || checkout.is_some()
        };
        let (mut command, mut env) = (request.command.clone(), BTreeMap::new());
        if let Some(solver) = configured.filter(applies) {
            solver.build.iter().try_for_each(|words| build(&words.0, folder.unwrap_or(root)))?;
            env = solver.env;
            if command.is_empty() {
                command = solver.run.0;
            }
        } else if command.is_empty() {
            ensure!(checkout.is_none(), "that revision has no {} to name its solver", config::FILE);
            command = vec![beside_the_tester()?];
        }
        env.extend(request.env.clone());

        let snapshot = Snapshot::take(&command, folder.unwrap_or(root), scratch)?;
        let revision = checkout.as_ref().map(|checkout| checkout.commit.clone());
        // Two builds of one commit may differ in their paths, and are still one solver.
        let content = revision
            .as_ref()
            .map_or(snapshot.digest.clone(), |id| format!("{id} {}", quote(&command)));
        let fingerprint = files::short_hash(&serde_json::to_vec(&(content, &env))?);
        let launch = Launch {
            env: env.clone(),
            folder: folder.map(Path::to_path_buf),
            ..snapshot.launch.clone()
        };
        Ok(Self {
            launch,
            info: SolverInfo { name: None, command, env, revision, fingerprint },
            snapshot: Some(snapshot),
            _checkout: checkout,
        })
    }

    /// A solver that another machine's tester has fixed, and keeps the record of.
    pub fn shipped(launch: Launch) -> Self {
        Self { launch, info: SolverInfo::default(), snapshot: None, _checkout: None }
    }

    /// What another machine needs: the copies that `launch` names, and the files that they name.
    pub fn files(&self) -> Vec<PathBuf> {
        self.snapshot.as_ref().map(Snapshot::files).unwrap_or_default()
    }

    /// Fails if a file that the solver loads, and that could not be copied, has changed.
    pub fn check_unchanged(&self) -> Result<()> {
        self.snapshot.as_ref().map_or(Ok(()), |snapshot| snapshot.watched.check_unchanged())
    }
}

fn beside_the_tester() -> Result<String> {
    let path = std::env::current_exe()?.with_file_name("solver");
    ensure!(
        path.is_file(),
        "no solver: no {} here names one, and there is no {}; name one with `tester run -- CMD`",
        config::FILE,
        path.display()
    );
    Ok(path.to_string_lossy().into_owned())
}
