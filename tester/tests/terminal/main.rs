//! What people see in a terminal, and what scripts get from `--json` and `export --csv`.

mod diff;
mod export;
#[allow(dead_code, reason = "it also serves the tests of `run`")]
#[path = "../run/folder.rs"]
mod folder;
mod json;
mod list;
mod screens;
mod summary;

use folder::Folder;

/// It scores its case's number times 1000 + `$GAIN`, and fails the case whose number is `$FAIL`.
const SOLVER: &str = r#"read n
[ "$n" = "$FAIL" ] && echo "lost on $n" >&2 && exit 3
echo $((n * (1000 + ${GAIN:-0})))"#;

/// A contest of twelve cases, numbered from 1200, with these lines under `[problem]`.
fn contest(settings: &str) -> Folder {
    let folder = Folder::with_solver(SOLVER);
    let usual = folder.read("tester.toml");
    let objective = if settings.starts_with("objective") { "" } else { "objective = 'max'\n" };
    let problem =
        format!("[problem]\n{objective}judge = ['./judge']\nfeatures = ['n']\n{settings}\n");
    folder.write("tester.toml", format!("{problem}{usual}seeds = '0-11'\n"));
    folder.write_program("judge", "#!/bin/sh\nread score < \"$2\"\necho \"Score = $score\"\n");
    for seed in 0..12 {
        folder.write(&format!("in/{seed:04}.txt"), format!("{}\n", 1200 + seed));
    }
    folder
}
