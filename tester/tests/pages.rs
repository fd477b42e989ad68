//! `tester vis` and `tester report`, without a browser. `web/tests` clicks through the pages.

#[allow(dead_code)]
#[path = "run/folder.rs"]
mod folder;

use serde_json::{Value, json};
use treant_tools::{Board, Case, Cell, Game, Referee, Trace, protocol};

use self::folder::{Folder, GIVE_UP};

const HOSTILE: &str = "</script><!--<img src=x>";

/// The JSON in a page's data element.
#[track_caller]
fn data(page: &str, id: &str) -> Value {
    let (_, rest) = page.split_once(&format!("json\" id=\"{id}\">")).expect("no such element");
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn column<'a>(report: &'a Value, key: &str) -> &'a Value {
    &report["columns"].as_array().unwrap().iter().find(|it| it["key"] == key).unwrap()["values"]
}

fn labels(replay: &Value) -> Vec<&str> {
    replay["sides"].as_array().unwrap().iter().map(|side| side["label"].as_str().unwrap()).collect()
}

fn report(folder: &Folder, args: &str) -> String {
    folder.run(&format!("tester report {args}")).expect_stderr(0, "wrote report.html");
    folder.read("report.html")
}

/// A legal answer that plants two cells below the adventurer wherever that cuts nothing off.
fn blocking_answer(case: &Case) -> Vec<u8> {
    let (mut game, mut answer) = (Game::new(case), Vec::new());
    while !game.is_over() {
        let (here, floor) = (game.adventurer().position(), case.forest.inside() - *game.trees());
        let cell = Cell::new(here.row() + 2, here.col());
        let rest = floor - Board::from_iter([cell]);
        let is_planted = rest.flood(here) == rest && game.plant(cell).is_ok();
        protocol::write_planting(&mut answer, &[cell][..is_planted.into()]);
        game.advance().unwrap();
    }
    answer
}

#[test]
fn a_trace_gives_back_every_turn_of_the_game() {
    let mut endings = [0; 2];
    for seed in 0..40 {
        let mut case = treant_gen::generate(seed);
        if seed % 2 == 0 {
            let rank = case.flower_rank();
            case.queue.swap(1, rank);
        }
        let (answer, flower) = (blocking_answer(&case), case.forest.flower);
        let trace = Trace::record(&case, &answer);
        let mut was_destination = false;
        let score = Referee::new(&case).play_all(&answer, |game| {
            let (turn, adventurer) = (game.moves(), game.adventurer());
            let by_now = |turns: &treant_tools::CellMap<Option<u32>>| -> Board {
                let inside = case.forest.inside();
                inside.cells().filter(|&cell| turns[cell].is_some_and(|on| on <= turn)).collect()
            };
            assert_eq!(trace.position(turn), adventurer.position());
            assert_eq!(trace.route(turn)[1..], *adventurer.route());
            assert_eq!(trace.route(turn).last().copied(), adventurer.destination());
            assert_eq!(by_now(&trace.revealed_on), *adventurer.revealed());
            assert_eq!(by_now(&trace.planted_on) | case.forest.trees, *game.trees());
            let is_seen = adventurer.revealed().contains(flower);
            assert_eq!(trace.sighting.unwrap().turn <= turn, is_seen);
            was_destination |= !is_seen && adventurer.destination() == Some(flower);
        });
        assert_eq!(trace.outcome, score);
        let is_early = trace.sighting.unwrap().destinations_lost > 0;
        assert!(!(was_destination && is_early), "seed {seed}");
        endings[usize::from(is_early)] += 1;
    }
    assert!(endings.iter().all(|&games| games >= 10), "{endings:?}");
}

#[test]
fn a_sighting_is_early_only_if_it_costs_a_destination() {
    // The first look, from (0, 1), shows row 0 and column 1, and so the flower.
    let lost = |queue: &str| {
        let case = Case::parse(format!("3 2 1\n...\n...\n...\n{}", queue.replace(',', "\n")));
        Trace::record(&case.unwrap(), b"-1").sighting.unwrap().destinations_lost
    };
    assert_eq!(lost("2 1,0 0,0 2,1 1,1 0,1 2,2 0,2 2"), 0);
    assert_eq!(lost("0 0,0 2,1 1,2 1,1 0,1 2,2 0,2 2"), 0);
    assert_eq!(lost("0 0,1 0,2 2,2 1,0 2,1 1,1 2,2 0"), 2);
}

#[test]
fn an_answer_that_walls_the_flower_off_plays_until_the_queue_runs_out() {
    let case = Case::parse("3 2 0\n...\n...\n...\n2 0\n0 0\n0 2\n1 1\n1 0\n1 2\n2 1\n2 2").unwrap();
    let trace = Trace::record(&case, b"2 1 0 2 1\n-1\n");
    assert_eq!(trace.outcome.as_ref().unwrap_err().fault.code(), "cut-off");
    assert_eq!((trace.sighting, trace.walk.len()), (None, trace.last_turn() as usize));
    assert_eq!(trace.cut_off_by, Some(Cell::new(2, 1)));
    // The order within the line decides, and a treant after the wall is closed is not to blame.
    let trace = Trace::record(&case, b"\n3 2 1 1 0 2 2\n-1\n");
    assert_eq!(trace.cut_off_by, Some(Cell::new(1, 0)));
    assert_eq!(Trace::record(&case, b"1 1 0\nword\n").cut_off_by, None);
}

#[test]
fn a_seed_takes_the_answer_of_the_latest_run_that_has_it() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.run("tester vis --seed 0").expect_stderr(2, "`tester run --seeds 0` makes one");
    folder.write("out/0000.txt", "-1\n");
    folder.run("tester vis --seed 0").expect(0, "out/0000.txt: Score 18");

    folder.run("tester run --seeds 0-1 -m first").exits(0);
    folder.set_solver("echo 1 0 10");
    folder.run("tester run --seeds 1 -m second").exits(1);
    std::fs::remove_dir_all(folder.path("in")).unwrap();
    folder.write("out/0000.txt", "stale\n");
    folder.run("tester vis --seed 0").expect(0, "first (").expect(0, "Score 18");
    folder.run("tester vis --seed 0 --out out").expect(0, "Illegal on turn 1: `stale`");
    folder.run("tester vis --seed 0 --run latest").expect_stderr(2, "has no seed 0");
    folder.run("tester vis --seed 1 --run latest~1 --run latest").exits(0);
    let replay = data(&folder.read("replay.html"), "replay");
    let [a, b] = labels(&replay)[..] else { panic!("not two sides: {replay}") };
    assert!(a.starts_with("A: first") && b.starts_with("B: second"));
}

#[test]
fn a_picture_shows_one_turn_and_bad_requests_write_nothing() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write("case.txt", treant_gen::generate(0).to_bytes());
    folder.write("a<b.txt", "1 19 0\n1 16 8\n");
    folder.run("tester vis case.txt 'a<b.txt' -o end.svg").expect(0, "holds the flower");
    folder.run("tester vis case.txt 'a<b.txt' -o start.SVG --turn 0").exits(0);
    let (end, start) = (folder.read("end.svg"), folder.read("start.SVG"));
    for mark in [r##""#fault" x="8" y="16""##, r##""#treant" x="0" y="19" opacity"##] {
        assert!(end.contains(mark) && !start.contains(mark), "{mark}");
    }
    assert!(start.contains(r##""#adventurer" x="10" y="0""##) && !end.contains("a<b"));

    folder.run("tester vis case.txt 'a<b.txt' --turn 3").expect_stderr(2, "the last turn is 2");
    folder.run("tester vis case.txt").expect_stderr(2, "give a case and one answer or two");
    folder.run("tester vis 'a<b.txt' case.txt").expect_stderr(2, "a<b.txt: line 1");
    folder
        .run("tester vis case.txt 'a<b.txt' -o case.txt")
        .expect_stderr(2, "ends in .html or .svg");
    assert!(folder.read("case.txt").starts_with("20 16 8"));
    assert!(folder.read("replay.html").is_empty());
}

#[test]
fn a_report_gives_the_figures_of_compare_and_turns_with_the_objective() {
    let folder = Folder::with_solver(GIVE_UP);
    for (file, gain) in [("a.csv", 0), ("b.csv", 7)] {
        let rows = (0..40).map(|seed| format!("{seed},{},{}\n", 100 + seed + gain, seed % 2));
        folder.write(file, format!("seed,score,change\n{}", rows.collect::<String>()));
    }
    let objectives = [("max", "better", "win", 1.07), ("min", "worse", "loss", 0.9345794393)];
    for (objective, title, outcome, factor) in objectives {
        let args = format!("a.csv b.csv --objective {objective}");
        let page = report(&folder, &args);
        assert!(page.contains(&format!("<h1>b.csv is {title} than a.csv</h1>")));
        let text = folder.run(&format!("tester compare {args}")).stdout;
        let change_line = text.lines().find(|line| line.contains(" in geometric mean")).unwrap();
        assert!(page.contains(change_line));

        let report = data(&page, "report");
        let compared = folder.run(&format!("tester compare {args} --json")).json();
        let change = compared["features"][0]["bands"][1]["gain"].as_f64().unwrap();
        assert_eq!(report["features"][0]["bands"][1]["mean"], 1.0 + change);
        assert_eq!(column(&report, "change")[0], factor);
        assert_eq!(column(&report, "feature_change")[1], 1);
        assert_eq!(column(&report, "outcome")[0], outcome);
        assert_eq!(report["replays"], json!([]));
    }
}

#[test]
fn the_committed_baseline_keeps_its_replays_and_joins_the_trend() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.run("tester report").expect_stderr(2, "no run is stored");
    folder.run(&format!("tester run --seeds 0-2 -m '{HOSTILE}'")).exits(0);
    folder.commit();
    let ratio = folder.run("tester show --json").json()["geometric_mean_ratio"].as_f64().unwrap();
    assert!(report(&folder, "").contains(&format!("Ratio to the target {ratio:.4}, no failures")));

    folder.set_solver("echo word");
    folder.run("tester run --seeds 0-2").exits(1);
    let page = report(&folder, "--replays 2");
    assert!(page.contains("New failures: 3 seeds") && !page.contains("<img"));
    let report = data(&page, "report");
    assert_eq!(report["replays"], json!(["0", "1"]));
    assert!(column(&report, "reason")[2].as_str().unwrap().contains("`word`"));
    assert_eq!(labels(&data(&page, "replay-0"))[0], format!("A: {HOSTILE} (HEAD)"));
    let trend = report["trend"]["points"].as_array().unwrap();
    for kind in ["run", "commit"] {
        let point = trend.iter().find(|point| point["kind"] == kind).unwrap();
        assert!((point["value"].as_f64().unwrap() - ratio).abs() < 1e-12, "{point}");
    }
}

#[test]
fn a_loose_answer_is_used_only_if_it_replays_to_the_row() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write("mine.csv", "seed,score\n0,18\n1,99999\n2,0\n3,5\n");
    for (seed, answer) in ["-1", "-1", "another problem's answer"].iter().enumerate() {
        folder.write(&format!("out/000{seed}.txt"), answer);
    }
    assert_eq!(data(&report(&folder, "mine.csv"), "report")["replays"], json!(["0"]));
    folder.run("tester vis --seed 1 --run mine.csv").expect_stderr(2, "is not seen to score 99999");
    folder.write("other.csv", "seed,score,case_hash\n0,18,abcdefabcdefabcd\n");
    assert_eq!(data(&report(&folder, "other.csv"), "report")["replays"], json!([]));
    folder.run("tester report mine.csv -o mine.csv").expect_stderr(2, "ends in .html");
}

#[test]
fn a_report_follows_the_measure_in_its_headline_cases_and_trend() {
    let folder = Folder::with_solver(GIVE_UP);
    for (seed, case) in ["1", "100"].iter().enumerate() {
        folder.write(&format!("in/000{seed}.txt"), case);
    }
    folder.write("judge.sh", "read score < \"$2\"; echo \"Score = $score\"");
    let problem = "objective = 'min'\nmeasure = 'relative'\njudge = 'sh judge.sh'";
    folder.write(
        "tester.toml",
        format!("[problem]\n{problem}\n[run]\nseeds = '0-1'\ntime_limit = 60"),
    );
    // A scores 20 and 2000; B scores 40 and 1030.
    folder.run("tester run -- sh -c 'read n; echo $((20 * n))'").exits(0);
    folder.run("tester run -- sh -c 'read n; echo $((10 * n + 30))'").exits(0);

    for (flag, title, trend) in [
        ("", "Relative score 75.000%", ["75.750%", "75.000%"]),
        ("--measure sum", "Sum per case 535.000", ["1,010.00", "535.000"]),
        ("--measure rank", "Rank score 75.000%", ["75.000%", "75.000%"]),
    ] {
        let alone = data(&report(&folder, &format!("latest {flag}")), "report");
        assert_eq!(alone["headline"]["title"], format!("{title}, no failures"));
        let points = alone["trend"]["points"].as_array().unwrap();
        assert_eq!(points.iter().map(|point| &point["text"]).collect::<Vec<_>>(), trend);
        assert_eq!(alone["trend"]["lowerIsBetter"], flag == "--measure sum");

        let args = format!("latest~1 latest {flag}");
        let pair = data(&report(&folder, &args), "report");
        let line = pair["headline"]["lines"][0].as_str().unwrap();
        folder.run(&format!("tester compare {args}")).expect(0, line);
    }
    let pair = data(&report(&folder, "latest~1 latest"), "report");
    assert_eq!(column(&pair, "change"), &json!([0.5, 1.485]));
    assert_eq!(column(&pair, "points"), &json!([-20.0, 970.0]));
    assert_eq!(column(&pair, "relative"), &json!([0.5, 1.0]));
    let pair = data(&report(&folder, "latest~1 latest --measure sum"), "report");
    assert_eq!(column(&pair, "points"), &json!([-20.0, 970.0]));
    assert_eq!(pair["lists"][0]["seeds"], json!(["0"]));
    assert_eq!(pair["lists"][1]["seeds"], json!(["1"]));
}

#[test]
fn a_report_gives_the_verdict_line_of_compare() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.run("tester run --seeds 0-2 --time-limit 30").exits(0);
    folder.run("tester run --seeds 0-2 --time-limit 60").exits(0);
    let condition = "unclear, with 2× the time limit";
    folder.run("tester compare latest~1 latest").expect(0, condition);
    let headline = data(&report(&folder, "latest~1 latest"), "report")["headline"].to_string();
    assert!(headline.to_lowercase().contains(condition), "{headline}");
}

#[test]
fn files_get_the_folder_s_bests_and_trend_only_if_their_cases_are_its_own() {
    let folder = Folder::with_solver(GIVE_UP);
    for _ in 0..2 {
        folder.run("tester run --seeds 0").exits(0);
    }
    // Seed 0 is a forest of 20 by 20, on which the stored runs score 18.
    for (file, is_own) in [
        ("seed,score,n\n0,9,20", true),
        ("seed,score,n\n0,9,500", false),
        ("seed,score,n,case_hash\n0,9,20,abcdefabcdefabcd", false),
        ("seed,score,cities\n0,9,20", false),
        ("seed,score\n0,9", false),
    ] {
        folder.write("file.csv", file);
        let report = data(&report(&folder, "file.csv"), "report");
        let title = if is_own { "Ratio to the best seen 0.5000" } else { "Score 9.0000" };
        assert_eq!(report["headline"]["title"], format!("{title}, no failures"), "{file}");
        assert_eq!(report["trend"].is_object(), is_own, "{file}");
        assert_eq!(report["command"].is_string(), is_own, "{file}");
    }
}

#[test]
fn a_case_s_command_names_a_revision_by_its_commit() {
    let folder = Folder::with_solver(GIVE_UP);
    folder.write("scores.csv", "seed,score\n0,18\n");
    folder.write("my scores.csv", "seed,score\n0,18\n");
    folder.commit();
    let commit = folder.run("git rev-parse HEAD").stdout;
    let report = data(&report(&folder, "HEAD 'my scores.csv' --out 'old out'"), "report");
    assert_eq!(report["command"], "tester vis --out 'old out'");
    assert_eq!(report["runs"][0]["argument"], format!("{}:scores.csv", commit.trim()));
    assert_eq!(report["runs"][1]["argument"], "'my scores.csv'");
}

/// A contest of three cases, in which the answer is the score.
fn contest(solver: &str, settings: &str) -> Folder {
    let folder = Folder::with_solver(solver);
    for seed in 0..3 {
        folder.write(&format!("in/000{seed}.txt"), format!("{seed}\n"));
    }
    folder.write("judge.sh", "read score < \"$2\"; echo \"Score = $score\"; echo '<svg/>' > a.svg");
    let problem = format!("[problem]\nobjective = 'max'\njudge = 'sh judge.sh'\n{settings}");
    let rest = "[solver]\nrun = ['./solver']\n[run]\nseeds = '0-2'\ntime_limit = 60";
    folder.write("tester.toml", format!("{problem}\n{rest}"));
    folder
}

#[test]
fn a_report_names_its_runs_and_gives_each_side_s_figures() {
    let folder = contest("echo \"[DATA] iterations = ${STEPS}000\" >&2; echo 5", "");
    folder.run("tester run --name slow --env STEPS=1000 --env SAME=1").exits(0);
    folder.run("tester run --name quick --env STEPS=1500 --env SAME=1").exits(0);
    let pair = data(&report(&folder, "latest~1 latest"), "report");
    let runs = pair["runs"].as_array().unwrap().iter();
    let names = Vec::from_iter(runs.map(|run| [&run["name"], &run["variables"]]));
    assert_eq!(names, [["slow", "STEPS=1000"], ["quick", "STEPS=1500"]]);
    assert_eq!(pair["effects"]["headings"], json!(["Per case", "slow", "quick", "Change"]));
    assert_eq!(pair["effects"]["rows"][0], json!(["iterations", "1.00M", "1.50M", "+50.00%"]));
    assert!(pair["effects"]["lines"].to_string().contains("identical on every seed"));
    assert_eq!(column(&pair, "a_iterations")[0], 1_000_000);
    assert_eq!(column(&pair, "iterations")[0], 1_500_000);
}

#[test]
fn a_saved_page_shows_that_values_from_the_shell_differ_and_not_what_they_were() {
    let folder = contest("echo \"${#PHRASE}\"", "");
    folder.run("env PHRASE=private-one tester run").exits(0);
    folder.run("env PHRASE=private-other tester run").exits(0);
    folder.run("tester vis --seed 0 --run latest~1 --run latest").exits(0);
    for page in [report(&folder, "latest~1 latest"), folder.read("replay.html")] {
        assert!(page.contains("PHRASE=(shell value 2)") && !page.contains("private-o"));
    }
}

#[test]
fn names_that_vary_by_case_get_no_columns_and_a_script_s_features_do() {
    let solver =
        "read seed; for n in $(seq 60); do echo \"[DATA] x${seed}_$n = 1\" >&2; done; echo 5";
    let folder = contest(solver, "");
    folder.run("tester run").exits(0);
    folder.write("features.sh", "read seed; echo \"twice = $((2 * seed))\"");
    let command = "feature_command = 'sh features.sh'\n[solver]";
    folder.write("tester.toml", folder.read("tester.toml").replace("[solver]", command));
    let alone = data(&report(&folder, "latest"), "report");
    assert!(!alone["columns"].to_string().contains("x1_"));
    assert_eq!(column(&alone, "twice"), &json!([0, 2, 4]));
}

#[test]
fn the_headline_says_when_one_failure_would_cost_the_whole_submission() {
    let folder = contest("read seed; [ $seed != \"$FAIL\" ] && echo 5", "all_or_nothing = true");
    folder.run("tester run --name whole").exits(0);
    folder.run("tester run --name broken --env FAIL=1").exits(1);
    let headline = |runs| data(&report(&folder, runs), "report")["headline"].take();
    for runs in ["broken", "whole broken"] {
        let headline = headline(runs);
        assert!(headline["title"].as_str().unwrap().ends_with("; broken would score 0"));
        assert!(headline.to_string().contains("one failed case"));
    }
    assert!(!headline("broken whole")["title"].to_string().contains("score 0"));
}

#[test]
fn under_json_a_page_s_command_says_what_it_wrote() {
    let folder = Folder::with_solver(GIVE_UP);
    let id = folder.run("tester run --seeds 0 --json").json()["run"].take();
    let written = folder.run("tester report latest -o r.html --json").exits(0).json();
    assert_eq!([&written["path"], &written["runs"][0]], [&json!("r.html"), &id]);
    assert_eq!(written["drawn_seeds"], json!([0]));
    let shown = folder.run("tester vis --seed 0 --json").exits(0).json();
    assert_eq!(shown["path"], "replay.html");
    assert_eq!([&shown["answers"][0]["run"], &shown["answers"][0]["score"]], [&id, &json!(18)]);
}

#[test]
fn two_runs_of_different_cases_are_not_set_side_by_side() {
    let folder = contest("echo 5", "");
    folder.run("tester run").exits(0);
    folder.write("in/0000.txt", "another\n");
    folder.run("tester run").exits(0);
    let ran = folder.run("tester vis --seed 0 --run latest~1 --run latest");
    ran.expect_stderr(2, "seed 0 is a different case in the two runs");
}
