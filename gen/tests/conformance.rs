//! Agreement with figures that the contest's own programs gave.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use treant_gen::generate;
use treant_tools::{replay, target};

/// The reference data is not ours to publish, so it lies beside the checkout or nowhere.
fn reference(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(name);
    if !path.exists() {
        eprintln!("skipped: the reference data {name} is absent");
    }
    path.exists().then_some(path)
}

/// `seed,n,trees,flower_rank,target,hash`
fn describe(seed: u64) -> String {
    let case = generate(seed);
    let (n, trees, hash) =
        (case.forest.n, case.forest.trees.len(), Sha256::digest(case.to_bytes()));
    format!(
        "{seed},{n},{trees},{},{},{:.16}",
        case.flower_rank(),
        target(&case),
        format!("{hash:x}")
    )
}

#[test]
fn the_first_seeds_have_their_known_figures() {
    assert_eq!(describe(0), "0,20,29,112,1608,2e1203848a0b2bef");
    assert_eq!(describe(1), "1,26,71,127,2133,a4b1c3ab7edeb365");
    assert_eq!(replay(&generate(0), b"-1\n"), Ok(18));
}

#[test]
fn every_reference_case_agrees_on_hash_and_target() {
    let Some(path) = reference("cases.csv") else { return };
    let table = fs::read_to_string(path).unwrap();
    assert_eq!(table.lines().count(), 2001);
    for (seed, row) in (0..).zip(table.lines().skip(1)) {
        assert_eq!(describe(seed), row);
    }
}

#[test]
fn every_reference_replay_agrees_on_score_fault_and_turn() {
    let Some(folder) = reference("replays") else { return };
    let table = fs::read_to_string(folder.join("expected.csv")).unwrap();
    assert!(table.lines().count() > 70);
    for row in table.lines().skip(1) {
        let [file, seed, score, fault, turn] = row.split(',').collect::<Vec<_>>()[..] else {
            panic!("{row}");
        };
        match replay(&generate(seed.parse().unwrap()), &fs::read(folder.join(file)).unwrap()) {
            Ok(moves) => assert_eq!((moves.to_string().as_str(), ""), (score, fault), "{file}"),
            Err(foul) => {
                assert_eq!(("0", foul.fault.code()), (score, fault), "{file}");
                assert!(turn.is_empty() || turn == foul.turn.to_string(), "{file}: {foul}");
            }
        }
    }
}
