//! `tester run --hosts` and `--slurm`. The ignored tests need the engines of `.ci/engines`.

mod either;
#[allow(dead_code, reason = "shared with the tests of local runs")]
#[path = "../run/folder.rs"]
mod folder;
mod hosts;
mod lost;
mod rig;
mod slurm;
mod tune;
mod usage;
