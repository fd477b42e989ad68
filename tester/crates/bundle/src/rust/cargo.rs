//! Asking cargo what a manifest holds.

use std::path::Path;

use anyhow::{Result, anyhow};
use cargo_metadata::{Error, MetadataCommand, Package};

/// The packages of the workspace that `manifest` is in.
pub fn packages(manifest: &Path) -> Result<Vec<Package>> {
    match MetadataCommand::new().cargo_path("cargo").no_deps().manifest_path(manifest).exec() {
        Ok(metadata) => Ok(metadata.packages),
        Err(Error::CargoMetadata { stderr }) => Err(anyhow!("cargo: {}", stderr.trim())),
        Err(error) => Err(anyhow!("cannot run cargo: {error}")),
    }
}
