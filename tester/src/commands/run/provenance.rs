//! Which source a run was made from.

use std::path::Component;

use crate::commands::project::Project;
use crate::model::RunRequest;
use crate::util::git;

/// The commit checked out here, if any, and the uncommitted change to its tracked source.
pub fn working_tree(project: &Project, run: &RunRequest) -> (Option<String>, Vec<u8>) {
    let here = &project.root;
    let Some(commit) = git::commit(here, "HEAD") else { return (None, Vec::new()) };
    let diff = "diff --binary --no-color --no-ext-diff --no-textconv --no-relative --src-prefix=a/ --dst-prefix=b/ HEAD -- :/";
    let mut args: Vec<String> = diff.split(' ').map(String::from).collect();
    // What the tester itself writes is no source, and would make every second run dirty.
    let usual = [project.csv(), project.in_dir(), project.out_dir()];
    for path in usual.iter().chain([&run.in_dir, &run.out_dir]).chain(&run.csv) {
        let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if path.file_name().is_some() && path.components().all(goes_down) {
            args.push(format!(":(exclude,literal){}", path.display()));
        }
    }
    (Some(commit), git::run(here, args).unwrap_or_default())
}
