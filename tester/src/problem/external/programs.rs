//! Building and finding the contest's programs.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::config::{self, ProblemConfig, Steps, Words};
use crate::process::Launch;

/// Brings the programs up to date.
pub fn build(config: &ProblemConfig, root: &Path) -> Result<()> {
    if let Some(tools) = &config.tools {
        let tools = &crate::util::files::within(root, tools);
        // Programs that came ready built need neither cargo nor their source.
        let can_build = tools.join("Cargo.toml").is_file() && which::which("cargo").is_ok();
        if can_build || locate(&config.judge, "judge", root).is_err() {
            build_package(tools)?;
        }
    }
    config
        .build
        .iter()
        .flat_map(Steps::iter)
        .try_for_each(|words| crate::process::build(&words.0, root))
}

/// Builds the cargo package in `tools` into its own `target/`, wherever cargo would put it.
fn build_package(tools: &Path) -> Result<()> {
    let mut manifest = tools.join("Cargo.toml");
    ensure!(manifest.is_file(), "{}: `tools` has no {}", config::FILE, manifest.display());
    // Cargo refuses a package that lies within a workspace and is no member. Reached through a
    // link from elsewhere, it stands alone.
    let elsewhere = tempfile::tempdir()?;
    if is_refused(&manifest) {
        let link = elsewhere.path().join("tools");
        crate::process::symlink(std::path::absolute(tools)?, &link)?;
        manifest = link.join("Cargo.toml");
    }
    let target = tools.join("target");
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--manifest-path"]).arg(manifest);
    cargo.arg("--target-dir").arg(&target).env_remove("CARGO_BUILD_TARGET");
    cargo.args(target.join("release").exists().then_some("--quiet"));
    let what = format!("the contest's programs in {}", tools.display());
    let status = cargo.stdin(Stdio::null()).stdout(std::io::stderr()).status();
    let status = status.with_context(|| format!("cannot start cargo to build {what}"))?;
    ensure!(status.success(), "cannot build {what} (cargo's {status})");
    Ok(())
}

fn is_refused(manifest: &Path) -> bool {
    let mut cargo = Command::new("cargo");
    cargo.args(["locate-project", "--workspace", "--manifest-path"]).arg(manifest);
    cargo.output().is_ok_and(|output| !output.status.success())
}

/// The command that `key` gives, with the project's files named so that it runs in any folder.
pub fn locate(words: &Words, key: &str, root: &Path) -> Result<Launch> {
    let (here, name) = (std::path::absolute(root)?, &words.0[0]);
    let program =
        which::which_in(name, std::env::var_os("PATH"), &here).ok().with_context(|| {
            let fault = match here.join(name).is_file() {
                true if name.contains('/') => "is not executable".into(),
                true => format!("is not on PATH; write `./{name}`"),
                false => "was not found".into(),
            };
            format!("{}: the `{key}` program `{name}` {fault}", config::FILE)
        })?;
    let argument = |word: &String| -> OsString {
        let path = here.join(word);
        if path.is_file() { path.into() } else { word.into() }
    };
    Ok(Launch { program, args: words.0[1..].iter().map(argument).collect(), ..Launch::default() })
}
