//! `tester init --from pahcer_config.toml`

use crate::example::{BOXES, TOUR, empty};
use crate::folder::{Folder, Ran};

const STREAMS: &str = "stdin = './tools/in/{SEED04}.txt'\nstdout = './tools/out/{SEED04}.txt'";
const VIS: &str = "[[test.test_steps]]\nprogram = 'cargo'\ncurrent_dir = './tools'
args = ['run', '--bin', 'vis', '--release', './in/{SEED04}.txt', './out/{SEED04}.txt']";

fn convert(folder: &Folder, problem: &str, steps: &str) -> Ran {
    let test = "start_seed = 2\nend_seed = 5\nthreads = 1";
    folder.write("pahcer_config.toml", format!("[problem]\n{problem}\n[test]\n{test}\n{steps}\n"));
    folder.run("tester init --force --from pahcer_config.toml")
}

fn setting(folder: &Folder, table: &str, key: &str) -> String {
    folder.settings()[table].get(key).map(toml::Value::to_string).unwrap_or_default()
}

#[test]
fn an_interactive_project_calls_its_tester_directly() {
    let folder = BOXES.built();
    let steps = format!(
        "[[test.test_steps]]\nprogram = 'cargo'\ncurrent_dir = './tools'\n{STREAMS}
        args = ['run', '--bin', 'tester', '--release', 'python3', '../main.py']"
    );
    convert(&folder, "objective = 'Max'", &steps).expect(0, "interactive");
    assert_eq!(setting(&folder, "problem", "judge"), r#"["tools/target/release/tester"]"#);
    folder.run("tester run").expect(0, "");
    assert_eq!(folder.results("seed"), ["2", "3", "4"]);
    assert!(
        folder.path("tools/in/0004.txt").exists() && folder.path("tools/out/0004.txt").exists()
    );
}

#[test]
fn a_batch_project_keeps_its_objective_pattern_and_compile_steps() {
    let folder = TOUR.built();
    let compile =
        |program, args| format!("[[test.compile_steps]]\nprogram = '{program}'\nargs = {args}\n");
    let steps = [
        compile("mkdir", "['-p', 'my build']"),
        compile("cp", "['good', 'my build/ahc999']"),
        compile("rm", "['-f', './ahc999']"),
        compile("mv", "['./my build/ahc999', './ahc999']"),
        format!("[[test.test_steps]]\nprogram = './ahc999'\n{STREAMS}\n{VIS}"),
    ];
    let problem = r"objective = 'Min'
        score_regex = 'Score = (?P<score>\d)'";
    convert(&folder, problem, &steps.concat()).expect(0, "batch");
    assert_eq!(setting(&folder, "solver", "run"), r#"["my build/ahc999"]"#);
    folder.run("tester run").expect(0, "");
    assert_eq!(folder.results("objective"), ["min"; 3]);
    assert!(folder.results("score").iter().all(|first_digit| first_digit.len() == 1));
}

#[test]
fn a_solver_that_cargo_ran_is_built_once() {
    let folder = empty();
    let steps = format!(
        "[[test.test_steps]]\nprogram = 'cargo'\n{STREAMS}
        args = ['run', '-r', '--bin=a', '--features', 'local', '--', '--fast']\n{VIS}"
    );
    convert(&folder, "objective = 'Min'", &steps).expect(0, "Unpack the contest's tools");
    assert_eq!(setting(&folder, "problem", "gen"), r#"["tools/target/release/gen"]"#);
    let build = r#"["cargo", "build", "--release", "--bin", "a", "--features", "local"]"#;
    assert_eq!(setting(&folder, "solver", "build"), build);
    assert_eq!(setting(&folder, "solver", "run"), r#"["target/release/a", "--fast"]"#);
}

#[test]
fn what_cannot_carry_over_is_said() {
    let folder = TOUR.built();
    let alone = format!("[[test.test_steps]]\nprogram = './good'\n{STREAMS}");
    convert(&folder, "objective = 'Min'", &alone).expect(0, "own score never counts");
    assert_eq!(setting(&folder, "problem", "judge"), r#"["tools/target/release/vis"]"#);
    let extra = format!("{alone}\n{VIS}\n[[test.test_steps]]\nprogram = 'beep'");
    convert(&folder, "objective = 'Min'", &extra).expect(0, "Left out the test step `beep`");
    let seeded = format!("{alone}\nargs = ['{{SEED}}']");
    convert(&folder, "objective = 'Min'", &seeded).expect(2, "not told its seed");
    convert(&folder, "objective = 'Low'", &alone).expect(2, "pahcer_config.toml, line 2");
    convert(&folder, "objective = 'Min'", "test_steps = []").expect(2, "no test step reads a case");
}

#[test]
fn a_file_that_pahcer_wrote_converts() {
    let sample = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../shared/data/other-harnesses/pahcer_config.toml"
    );
    let Ok(text) = std::fs::read(sample) else {
        return eprintln!("skipped: there is no {sample}");
    };
    let folder = BOXES.built();
    folder.write("pahcer_config.toml", text);
    folder.run("tester init --from pahcer_config.toml").expect(0, "interactive");
    assert_eq!(setting(&folder, "solver", "run"), r#"["./a.out"]"#);
    assert_eq!(setting(&folder, "run", "seeds"), r#""0-49""#);
    assert_eq!(setting(&folder, "run", "in"), r#""tools/in""#);
}
