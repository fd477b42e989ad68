//! What is special to `--slurm`.

use crate::folder::{Folder, GIVE_UP};
use crate::rig::{Engine, hosts_of, word};

#[test]
#[ignore = "needs .ci/engines"]
fn the_users_options_reach_sbatch() {
    let folder = Folder::with_solver("");
    let seen = "$SLURM_JOB_NAME, $SLURM_CPUS_PER_TASK, $SLURM_ARRAY_TASK_COUNT";
    folder.set_solver(&format!("echo \"{seen}\" > {}; cat answer", word(&folder, "seen")));
    folder.write("answer", "-1\n");
    let options = r#"--sbatch '-J "a $b {}" --array=%1' --sbatch=--nodelist=node-b"#;
    folder.run(&format!("tester run --slurm --seeds 0-4 -j 2 --chunk 2 {options}")).exits(0);
    assert_eq!(folder.read("seen"), "a $b {}, 2, 3\n");
    assert_eq!(hosts_of(&folder), ["node-b"]);
}

#[test]
#[ignore = "needs .ci/engines"]
fn a_refusal_is_passed_on() {
    let folder = Folder::with_solver(GIVE_UP);
    let ran = folder.run("tester run --slurm --sbatch '-p nowhere' --seeds 0");
    ran.expect_stderr(2, "sbatch refused the job").expect_stderr(2, "invalid partition");
    folder.run("tester run --slurm --sbatch --array=1-3 --seeds 0").expect_stderr(2, "--array=%N");
    Engine::Slurm.wait_until_clean(&folder);
}

#[test]
#[ignore = "needs .ci/engines"]
fn tasks_that_never_start_are_not_submitted_for_ever() {
    let folder = Folder::with_solver(GIVE_UP);
    let ran = folder.run("tester run --slurm --sbatch '-o missing/log' --seeds 0");
    ran.expect_stderr(2, "no worker returned a result in 3 tries");
}
