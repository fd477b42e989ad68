//! From a bad case to its cause, in a contest that is not AHC054: `tester vis` and `tester try`.

mod debugger;
#[allow(dead_code)]
#[path = "../run/folder.rs"]
mod folder;
mod trying;
mod vis;

use folder::Folder;

/// Scores an answer as its own number, and draws that beside the case.
const VIS: &str = r#"#!/bin/sh
read case < "$1"; read answer < "$2"
echo "<html><svg><text>drawn-$case-$answer</text></svg></html>" > vis.html
echo "Score = $answer""#;

/// Sends the case's number to the solver, and scores its reply as its own number.
const TESTER: &str = r#"#!/bin/sh
mkfifo to from; read case
"$@" < to > from &
exec 3> to 4< from
echo "$case" >&3; read answer <&4 || { echo "no reply" >&2; exit 1; }
echo "$answer"; echo "Score = $answer" >&2"#;

/// A minimising contest whose seeds 0 and 1 are the cases 10 and 11.
fn contest(is_interactive: bool, solver: &str) -> Folder {
    let folder = Folder::with_solver(solver);
    let judge = if is_interactive { "tester" } else { "vis" };
    let problem = format!(
        "[problem]\nobjective = 'min'\ninteractive = {is_interactive}\njudge = 'tools/{judge}'\n"
    );
    folder.write("tester.toml", problem + &folder.read("tester.toml") + "seeds = '0-1'\n");
    folder.write_program("tools/vis", VIS);
    folder.write_program("tools/tester", TESTER);
    folder.write("in/0000.txt", "10\n");
    folder.write("in/0001.txt", "11\n");
    folder
}

fn set_key(folder: &Folder, line: &str) {
    let config = folder.read("tester.toml").replace("[problem]", &format!("[problem]\n{line}"));
    folder.write("tester.toml", config);
}
