//! A run that was cut short in format 2, which does not know what its solver read.

use crate::folder::Folder;
use crate::project::contest;

fn folder() -> Folder {
    let folder = contest("run = 'true'");
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/identity/unfinished-format-2");
    folder
        .run(&format!("sh -c 'cp -R \"{stored}/.\" . && mkdir .tester && mv runs source .tester'"))
        .exits(0);
    folder
}

#[test]
fn it_resumes_where_its_source_is_todays() {
    assert_eq!(folder().gains("tester run --resume"), [100; 4]);
}

#[test]
fn it_otherwise_resumes_only_with_its_stored_solver() {
    let folder = folder();
    folder.write("weights.txt", "200");
    folder.run("tester run --resume").expect_stderr(2, "the solver may have changed (weights.txt)");
    assert_eq!(folder.gains("tester run --resume --again cut"), [100; 4]);
    assert_eq!(folder.gains("tester run --again cut --seeds 5"), [100]);
}
