//! `tester tune` on small contests whose best setting is known.

mod contest;
mod features;
#[allow(dead_code, reason = "shared with the tests of runs")]
#[path = "../run/folder.rs"]
mod folder;
mod model;
mod released;
mod search;
mod terms;
