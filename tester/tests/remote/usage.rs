//! Mistakes that are caught without any engine.

use crate::folder::{Folder, GIVE_UP};

#[test]
fn a_missing_engine_is_named() {
    let folder = Folder::with_solver(GIVE_UP);
    let run = format!("env PATH=/nowhere '{}' run --seeds 0", env!("CARGO_BIN_EXE_tester"));
    folder.run(&format!("{run} --hosts a")).expect_stderr(2, "install the package `parallel`");
    folder.run(&format!("{run} --slurm")).expect_stderr(2, "needs Slurm's `sbatch`");
    assert!(!folder.path(".tester/runs").exists());
}

#[test]
fn bad_flags_are_refused() {
    let folder = Folder::with_solver(GIVE_UP);
    for (flags, message) in [
        ("--hosts=-v", "options for ssh go in --ssh"),
        ("--hosts a,,b", "name is empty"),
        ("--hosts a,2/a", "names a twice"),
        ("--hosts a --slurm", "cannot be used with"),
        ("--local", "--resume"),
        ("--resume --local --slurm", "cannot be used with"),
        ("--hosts a --ship nothing", "cannot ship"),
        ("--sbatch=-p1", "--slurm"),
        ("--slurm --sbatch '\"'", "a quote is not closed"),
    ] {
        folder.run(&format!("tester run --seeds 0 {flags}")).expect_stderr(2, message);
    }
}
