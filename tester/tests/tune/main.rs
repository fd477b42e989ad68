//! `tester tune` on small contests whose best setting is known.

#[allow(dead_code, reason = "shared with the tests of runs")]
#[path = "../run/folder.rs"]
mod folder;
mod released;
