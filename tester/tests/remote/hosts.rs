//! What is special to `--hosts`.

use crate::folder::{Folder, GIVE_UP};
use crate::rig::{Engine, WHERE, assert_as_local, engines, hosts_of, run_by_ssh, word};

#[test]
#[ignore = "needs .ci/engines"]
fn an_unreachable_host_stops_the_run_before_it_is_stored() {
    let folder = Folder::with_solver(GIVE_UP);
    let ran = folder.run(&format!("{} --hosts a,closed --seeds 0", run_by_ssh()));
    ran.expect_stderr(2, "cannot reach the host closed").expect_stderr(2, "Connection refused");
    assert!(!folder.path(".tester/runs").exists());
    Engine::Hosts.wait_until_clean(&folder);
}

#[test]
#[ignore = "needs .ci/engines"]
fn a_tester_that_the_host_cannot_run_is_an_error() {
    let folder = Folder::with_solver(GIVE_UP);
    // This tester needs a library that only its own environment leads to.
    let mut tester = std::fs::read(env!("CARGO_BIN_EXE_tester")).unwrap();
    let name = tester.windows(13).position(|bytes| bytes == b"libgcc_s.so.1").unwrap();
    tester[name + 3] = b'0';
    folder.write("own/tester", tester);
    let link = r#"ln -s "$(ldd "$(command -v tester)" | awk '/libgcc_s/ { print $3 }')""#;
    folder.run(&format!("{link} own/lib0cc_s.so.1")).exits(0);
    folder.run("chmod +x own/tester").exits(0);
    let run = format!("env LD_LIBRARY_PATH=own own/{} --hosts a --seeds 0", run_by_ssh());
    folder
        .run(&run)
        .expect_stderr(2, "the host a cannot run this tester")
        .expect_stderr(2, "lib0cc_s.so.1");
    Engine::Hosts.wait_until_clean(&folder);
}

#[test]
#[ignore = "needs .ci/engines"]
fn a_script_gets_its_modules_its_arguments_files_and_what_is_shipped() {
    let folder = Folder::with_solver("");
    folder.write("code/main.sh", "# source helper\n. \"$(dirname \"$0\")/helper.sh\"\n");
    folder.write("code/helper.sh", "cat \"$1\" data/deep/digit\n");
    folder.write("sign", "-");
    folder.write(".gitignore", "data");
    folder.write("data/deep/digit", "1\n");
    let arguments = "--seeds 0-1 -- sh code/main.sh sign";
    folder.run(&format!("{} {arguments}", Engine::Hosts.run())).exits(0);
    folder.run("rm -r .tester out").exits(0);
    folder.run(&format!("{} --ship data {arguments}", Engine::Hosts.run())).exits(0);
    assert_as_local(&folder, arguments);
}

#[test]
#[ignore = "needs .ci/engines"]
fn a_host_runs_no_more_than_its_jobs_and_this_machine_can_join() {
    let folder = Folder::with_solver("");
    let seat = format!("{}{WHERE}", word(&folder, "seat-"));
    folder.set_solver(&format!("mkdir {seat} || exit 3; sleep 0.05; rmdir {seat}; {GIVE_UP}"));
    folder.run(&format!("{} --hosts 1/a,1/: -j 4 --seeds 0-29", run_by_ssh())).exits(0);
    let mut expected = ["a".into(), gethostname::gethostname().into_string().unwrap()];
    expected.sort();
    assert_eq!(hosts_of(&folder), expected);
}

#[test]
#[ignore = "needs .ci/engines"]
fn only_the_cases_that_a_host_cannot_make_are_sent() {
    let folder = Folder::with_solver("");
    let (listing, parcel) = (word(&folder, "listing"), engines("tmp-a/*"));
    // Files that came in an archive keep their mode.
    let find = format!("find {}/in -type f -perm 700 -name '*.txt'", parcel.display());
    folder.set_solver(&format!("{find} > {listing}; {GIVE_UP}"));
    folder.run("gen --seeds 0-5").exits(0);
    folder.run("cp in/0005.txt in/0002.txt").exits(0);
    folder.run("chmod 700 in/*").exits(0);
    folder.run(&format!("{} --hosts 1/a --seeds 0-4", run_by_ssh())).exits(0);
    let listing = folder.read("listing");
    assert!(listing.lines().count() == 1 && listing.ends_with("/0002.txt\n"), "{listing}");
}
