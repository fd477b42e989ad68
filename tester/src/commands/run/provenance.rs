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
    let written = [
        project.csv(),
        project.in_dir(),
        project.out_dir(),
        run.in_dir.clone(),
        run.out_dir.clone(),
    ];
    for path in written.iter().chain(&run.csv) {
        let is_below_here = path.file_name().is_some()
            && path
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if is_below_here {
            args.push(format!(":(exclude,literal){}", path.display()));
        }
    }
    (Some(commit), git::run(here, args).unwrap_or_default())
}
