//! Asking cargo what a manifest holds.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_metadata::Metadata;
use treant_process::files;

pub fn metadata(manifest: &Path, flags: &[&str]) -> Result<Metadata> {
    let text = ask(manifest, &[&["metadata", "--format-version=1"], flags].concat())?;
    serde_json::from_str(&text).context("cannot read cargo's metadata")
}

pub fn ask(manifest: &Path, arguments: &[&str]) -> Result<String> {
    let output =
        Command::new("cargo").args(arguments).arg("--manifest-path").arg(manifest).output();
    let output = output.context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo: {}", files::decode(output.stderr).trim());
    Ok(files::decode(output.stdout))
}
