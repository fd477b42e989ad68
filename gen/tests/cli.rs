//! The `gen` command as a user calls it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use treant_gen::{FlowerPlace, Pins, generate, generate_pinned};
use treant_tools::{Case, Cell};

fn run(folder: &Path, args: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_gen"))
        .current_dir(folder)
        .args(args.split(' '))
        .output()
        .unwrap()
}

fn read(folder: &Path, name: &str) -> Case {
    Case::parse(fs::read(folder.join(name)).unwrap()).unwrap()
}

#[test]
fn files_are_named_by_seed_or_by_line() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert!(run(folder, "--seeds 7,12345").status.success());
    assert_eq!(read(folder, "in/0007.txt"), generate(7));
    assert_eq!(read(folder, "in/12345.txt"), generate(12345));

    fs::write(folder.join("seeds.txt"), "\u{feff}9\r\n\r\n 0003 \r\n").unwrap();
    assert!(run(folder, "seeds.txt -d lines").status.success());
    assert_eq!(read(folder, "lines/0000.txt"), generate(9));
    assert_eq!(read(folder, "lines/0001.txt"), generate(3));
}

#[test]
fn bad_requests_are_explained_and_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("seeds.txt"), "1\ntwo\n").unwrap();
    for (args, message) in [
        ("seeds.txt", "seeds.txt: line 2: `two` is not a seed"),
        ("absent.txt", "absent.txt: No such file"),
        ("--seeds 9-3", "runs backwards"),
        ("--seeds 1,,2", "is not a seed or a range"),
        ("--seeds 0-18446744073709551615", "at most 1000000 seeds"),
        ("--seeds 0 --n 41", "N must be from 20 to 40"),
        ("--seeds 1,0 --n 20 --trees 399", "399 trees do not fit"),
        ("--seeds 0 --flower middle", "possible values"),
    ] {
        let output = run(folder.path(), args);
        assert_eq!(output.status.code(), Some(2), "{args}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
        assert!(!folder.path().join("in").exists());
    }
}

#[test]
fn pins_hold_even_in_a_dense_forest() {
    use FlowerPlace::{Corner, Edge, Interior, NearEdge};
    for (place, example) in
        [(Corner, (19, 0)), (Edge, (0, 1)), (NearEdge, (2, 9)), (Interior, (3, 16))]
    {
        assert_eq!(FlowerPlace::of(Cell::new(example.0, example.1), 20), place);
        for seed in 0..200 {
            let trees = [0, 140][seed as usize % 2];
            let pins = Pins { n: Some(20), trees: Some(trees), flower: Some(place) };
            let forest = generate_pinned(seed, &pins).unwrap().forest;
            assert_eq!((forest.n, forest.trees.len()), (20, trees));
            assert_eq!(FlowerPlace::of(forest.flower, 20), place);
            assert_eq!(forest.floor().flood(forest.flower), forest.floor());
        }
    }
}

#[test]
fn a_pin_that_equals_the_draw_changes_nothing() {
    let case = generate(5);
    let (n, trees) = (case.forest.n, case.forest.trees.len());
    let pins = Pins {
        n: Some(n),
        trees: Some(trees),
        flower: Some(FlowerPlace::of(case.forest.flower, n)),
    };
    assert_eq!(generate_pinned(5, &pins), Ok(case));
}
