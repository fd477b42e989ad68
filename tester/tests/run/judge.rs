//! `tester judge`, in the place of the contest's tester.

use std::fs;
use std::path::Path;

use crate::folder::{Folder, Ran};

/// Plays `answer` on `seed`, and leaves all that the judge sent in the file `sent`.
fn judge(seed: u64, answer: &[u8]) -> (Folder, Ran) {
    let folder = Folder::with_solver("cat answer; exec >&-; cat > sent");
    folder.write("case", treant_gen::generate(seed).to_bytes());
    folder.write("answer", answer);
    let ran = folder.run("tester judge ./solver --a-flag < case");
    (folder, ran)
}

#[test]
fn a_game_is_sent_echoed_and_scored() {
    let (folder, ran) = judge(0, "0\n".repeat(18).as_bytes());
    assert_eq!(ran.expect_stderr(0, "Score = 18\n").stdout, "0\n".repeat(18));
    let sent = folder.read("sent");
    let sent: Vec<&str> = sent.lines().collect();
    assert_eq!(sent.len(), 21 + 2 * 19);
    assert_eq!([sent[0], sent[21], sent[22], sent[57]], ["20 16 8", "0 10", "1 0 10", "16 8"]);
}

#[test]
fn an_illegal_answer_scores_zero_and_exits_zero() {
    let (folder, ran) = judge(0, b"0\n1 16 8\n");
    ran.expect_stderr(0, "(16, 8) holds the flower (flower, turn 2)\nScore = 0\n");
    folder.run("tester score case answer").expect(0, "(flower, turn 2)\nScore = 0\n");
    folder.run("tester judge ./solver < answer").expect_stderr(2, "standard input: line 1");
    folder.run("tester judge ./absent < case").expect_stderr(2, "cannot start ./absent");
}

#[test]
fn the_reference_games_are_sent_and_scored_exactly() {
    let replays = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/replays");
    let Ok(table) = fs::read_to_string(replays.join("expected.csv")) else {
        return eprintln!("skipped: the reference replays are absent");
    };
    let mut transcripts = 0;
    // Only a saved answer can have lines after the arrival: a live judge does not read them.
    for row in table.lines().skip(1).filter(|row| !row.contains("extra-lines")) {
        let fields: Vec<&str> = row.split(',').collect();
        let answer = replays.join(fields[0]);
        let (folder, ran) = judge(fields[1].parse().unwrap(), &fs::read(&answer).unwrap());
        ran.expect_stderr(0, &format!("Score = {}\n", fields[2])).expect_stderr(0, fields[3]);
        if let Ok(sent) = fs::read_to_string(answer.with_extension("sent")) {
            assert_eq!(folder.read("sent"), sent, "{row}");
            transcripts += 1;
        }
    }
    assert_eq!(transcripts, 5);
}
