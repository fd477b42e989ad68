//! Small inputs with known results.

use std::io::Write;
use std::process::{Command, Stdio};

use treant_tools::{Case, replay};

/// The adventurer makes for (0, 0), sees it at once, and then walks to the flower in (2, 2).
const CASE: &str = "3 2 2\n...\n.T.\n...\n0 0\n2 2\n0 2\n1 0\n1 1\n1 2\n2 0\n2 1\n";

#[test]
fn each_fault_is_named_with_its_turn() {
    let case = Case::parse(CASE).unwrap();
    for (answer, code, turn) in [
        ("1 0 1", "revealed", 1),
        ("0\n1 0 0", "revealed", 2),
        ("1 1 1", "not-empty", 1),
        ("2 2 0 2 0", "not-empty", 1),
        ("1 2 2", "flower", 1),
        ("0\nx", "not-a-number", 2),
        ("1 -1 0", "not-a-number", 1),
        ("-2", "out-of-range", 1),
        ("10", "out-of-range", 1),
        ("1 0 3", "out-of-range", 1),
        ("1 2", "missing-tokens", 1),
        ("0 0", "extra-tokens", 1),
        ("0\n0", "unfinished", 3),
        ("0\n0\n0\n0", "extra-lines", 4),
        ("2 0 0 0 2\n-1", "cut-off", 1),
    ] {
        let foul = replay(&case, answer.as_bytes()).unwrap_err();
        assert_eq!((foul.fault.code(), foul.turn), (code, turn), "{answer:?}");
    }
}

#[test]
fn answers_read_alike_however_they_were_saved() {
    let case = Case::parse(CASE).unwrap();
    for answer in ["0\n0\n0\n", "0\r0\r0\r", "\u{feff}0\r\n\r\n 0\t\r\n0", "0\n-1\nnot read"] {
        assert_eq!(replay(&case, answer.as_bytes()), Ok(3), "{answer:?}");
    }
}

#[test]
fn cases_read_alike_however_they_were_saved() {
    let saved = format!("\u{feff}{}\r\n", CASE.replace('\n', " \r\n\r\n").to_lowercase());
    assert_eq!(Case::parse(saved).unwrap().to_bytes(), CASE.as_bytes());
}

#[test]
fn a_bad_case_names_the_line_and_the_cause() {
    for (from, to, message) in [
        ("3 2 2", "41 2 2", "line 1: N is 41"),
        ("3 2 2", "3 2", "line 1: expected `N ti tj`"),
        ("3 2 2", "3 1 1", "line 3: a tree stands on the flower"),
        ("3 2 2", "3 0 1", "line 1: the flower stands on the entrance"),
        (".T.", "TTT", "line 1: no path leads"),
        (".T.", ".x.", "line 3: `x` is neither"),
        (".T.", ".T", "line 3: expected a row of 3 cells"),
        ("1 0", "0 0", "line 8: (0, 0) is in the queue twice"),
        ("1 0", "0 1", "line 8: the entrance is in the queue"),
        ("1 0", "1 3", "line 8: (1, 3) is outside"),
        ("2 1\n", "", "line 11: the file ends before queue entry 8 of 8"),
        ("2 1\n", "2 1\nmore", "line 13: `more` follows"),
    ] {
        let error = Case::parse(CASE.replace(from, to)).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn the_maze_binary_answers_or_explains() {
    for (input, printed, complaint) in [
        ("1 7\nf0.F..1\n", "7\n", ""),
        ("\u{feff}1 3\r\n0A1\r\n", "-1\n", ""),
        ("2 3\n0.1\n", "", "line 2: the file ends before row 1"),
        ("1 3\n001\n", "", "line 2: a second start"),
        ("51 3\n", "", "line 1: N and M must be from 1 to 50"),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_maze"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut maze = command.spawn().unwrap();
        maze.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = maze.wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), printed);
        assert!(String::from_utf8_lossy(&output.stderr).contains(complaint), "{output:?}");
        assert_eq!(output.status.code(), Some(if complaint.is_empty() { 0 } else { 2 }));
    }
}
