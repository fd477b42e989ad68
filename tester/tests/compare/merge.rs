use crate::folder::{Folder, GIVE_UP};

#[test]
fn merged_shards_equal_one_run() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.run("tester run --seeds 0-5").exits(0);
    for shard in 1..=2 {
        folder.run(&format!("tester run --seeds 0-5 --shard {shard}/2 --csv {shard}.csv")).exits(0);
    }
    folder
        .run("tester merge 2.csv 1.csv 1.csv --seeds 0-5 -o all.csv")
        .expect_stderr(0, "Wrote 6 seeds");
    for column in ["seed", "score", "target", "ratio", "case_hash", "flower_rank", "host", "solver"]
    {
        assert_eq!(folder.column("all.csv", column), folder.column("scores.csv", column));
    }
}

#[test]
fn missing_seeds_are_reported_and_conflicts_write_nothing() {
    let folder = Folder::with_solver(GIVE_UP);
    let header = "seed,score,case_hash,solver\n";
    folder.write("a.csv", format!("{header}0,5,aa,ff\n3,5,bb,ff\n"));
    folder.run("tester merge a.csv -o out.csv").expect(0, "2 seeds missing: 1-2\n");
    folder.run("tester merge a.csv -o out.csv --seeds 0-4").expect(1, "3 seeds missing: 1-2,4\n");
    let written = folder.read("out.csv");
    for (row, message) in [
        ("3,6,bb,ff", "conflicting rows for seed 3: AC 5 in a.csv, but AC 6 in b.csv"),
        ("3,5,cc,ff", "conflicting rows for seed 3: case_hash differs"),
        ("1,5,cc,ee", "different solvers: a.csv and b.csv differ in its program"),
    ] {
        folder.write("b.csv", format!("{header}{row}\n"));
        folder.run("tester merge a.csv b.csv -o out.csv").expect_stderr(2, message);
        assert_eq!(folder.read("out.csv"), written);
    }
}

#[test]
fn shards_of_different_generators_are_refused() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write("a.csv", "seed,score,gen_hash\n0,5,aa\n");
    folder.write("b.csv", "seed,score,gen_hash\n1,5,bb\n");
    folder.write("old.csv", "seed,score\n1,5\n");
    folder.run("tester merge a.csv b.csv -o out.csv").expect_stderr(2, "different generators");
    folder.run("tester merge a.csv old.csv -o out.csv").exits(0);
    assert_eq!(folder.column("out.csv", "gen_hash"), ["aa", ""]);
}

#[test]
fn a_hash_that_one_copy_has_lost_comes_from_the_other() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write("a.csv", "seed,score,case_hash\n0,5,1.23457E+15\n");
    folder.write("b.csv", "seed,score,case_hash\n0,5,1234567890123456\n");
    folder.run("tester merge a.csv b.csv -o out.csv").exits(0);
    assert_eq!(folder.column("out.csv", "case_hash"), ["1234567890123456"]);
}
