use treant_core::model::{Bests, CaseResult, Objective, Run, Verdict};
use treant_harness::store::scores;

use crate::{case, real_data};

fn parse(text: impl Into<Vec<u8>>) -> anyhow::Result<Run> {
    scores::parse("file", text.into(), Objective::Max)
}

fn outcomes(run: &Run) -> Vec<(u64, f64, bool)> {
    run.results.iter().map(|case| (case.seed, case.score.value(), case.is_accepted())).collect()
}

#[test]
fn what_is_written_reads_back_and_stays_text() {
    let mut first = CaseResult {
        target: Some(8.0),
        time_ms: Some(1.125),
        cpu_ms: Some(1.0),
        memory_kib: Some(2048),
        case_hash: Some("0012345678901234".into()),
        host: Some("@desk".into()),
        solver: Some("00ff".into()),
        judge: Some("00aa".into()),
        generator: Some("00bb".into()),
        score: u64::MAX.into(),
        ..case(u64::MAX - 1, 1.0)
    };
    for name in ["n", "score", "feature_score", "=sum(a1)"] {
        first.features.set(name, -2.5);
    }
    let reason = Some("=HYPERLINK(\"x\"), 1".into());
    let second = CaseResult { verdict: Verdict::TimeLimit, reason, ..case(u64::MAX, 0.0) };
    let run = Run { objective: Objective::Min, results: vec![first, second], ..Default::default() };
    let bytes = scores::to_csv(&run, |result| Bests::new(run.objective).ratio(result)).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    insta::assert_snapshot!("written", text);
    let read = parse(text).unwrap();
    assert_eq!((read.objective, read.results), (run.objective, run.results));
}

#[test]
fn a_file_reads_back_however_many_features_the_solver_named() {
    let mut run = crate::run_of([5.0; 100]);
    for result in &mut run.results {
        for number in 0..63 {
            result.features.set(format!("{}_{number}_{}", "long".repeat(60), result.seed), 1.0);
        }
        result.features.set("common", 2.0);
    }
    run.results[0].features = Default::default();
    let read = parse(scores::to_csv(&run, |_| 1.0).unwrap()).unwrap();
    assert_eq!(read.feature_names(), ["common"]);
    assert_eq!(read.results[99].features.get("common"), Some(2.0));

    let headings: String = (0..20_000).map(|number| format!("f{number},")).collect();
    let wide =
        parse(format!("seed,score,{headings}verdict\n7,5,3{}TLE\n", ",".repeat(20_000))).unwrap();
    assert_eq!(wide.results[0].verdict, Verdict::TimeLimit);
    assert_eq!(wide.results[0].features.get("f0"), Some(3.0));
}

#[test]
fn a_spreadsheets_file_reads_as_a_clean_one() {
    let clean = parse("seed,score,flower_rank\n7,1234.5,3\n8,0,4\n").unwrap().results;
    let utf16 = "\u{feff}seed\tscore\tflower_rank\r\n7\t1234.5\t3\r\n8\t0\t4\r\n".encode_utf16();
    for text in [
        b"\xef\xbb\xbfSeed;SCORE;Flower Rank\r\n0007;1234,5;3\r\n\r\n;;\r\n8;0;4".to_vec(),
        b"My \"run, seed and score\n\nflower_rank,note,score,seed\n4,hi,0,\"8\"\n3,1,\"1,234.50\",7.0\n".to_vec(),
        b"sep=;\r;seed;score;flower_rank;\r0;=\"0007\";1.234,5;3;\r1; 8 ;0,0;4;\r;Total;1234,5;;\r".to_vec(),
        b"seed,score,flower_rank\n7,1234.5,3\nseed,score,flower_rank\n8,0,4\n".to_vec(),
                b"\"Flower\r\nRank\",Seed,\"Score\n\"\r\n3,7,1234.5\r\n4,8,0\r\n".to_vec(),
        utf16.flat_map(u16::to_le_bytes).collect(),
    ] {
        assert_eq!(parse(&*text).unwrap().results, clean, "{}", String::from_utf8_lossy(&text));
    }
}

#[test]
fn a_hash_that_a_spreadsheet_made_a_number_is_unknown() {
    let hashes = |cell: &str| {
        let cells = [cell; 4].join(";");
        let text = format!("seed;score;case_hash;solver;judge_hash;gen_hash\n0;1;{cells}\n");
        let case = parse(text).unwrap().results.remove(0);
        let programs = [case.solver, case.judge, case.generator].map(|hash| hash.is_some());
        (case.case_hash.is_some(), programs)
    };
    for rounded in ["1.23E+15", "1,23457e+57", "12345678901234", "1234567890123450", "1E+15", "inf"]
    {
        assert_eq!(hashes(rounded), (false, [false; 3]), "{rounded}");
    }
    for intact in ["0012345678901230", "1234567890123456", "1234567890123e45", "2e1203848a0b2be0"] {
        assert_eq!(hashes(intact), (true, [true; 3]), "{intact}");
    }
}

#[test]
fn an_error_names_the_line_and_the_cause() {
    for (text, message) in [
        (
            "seed,score\r\n7,1\r\n\r\n8,1\r\n007,2\r\n",
            "line 5: duplicate seed 7, first seen on line 2",
        ),
        ("title\rseed,score\r1,abc\r", "line 3: the score `abc` is not a number"),
        ("seed,score\n1,NaN\n", "line 2: the score `NaN` is not a number"),
        ("seed,score\n1,\n", "line 2: the score is missing"),
        ("seed,score\n-1,5\n", "line 2: the seed `-1` is not a whole number"),
        ("seed,score\n1.23457E+12,5\n", "line 2: the seed `1.23457E+12` is not a whole number"),
        ("seed,score,n,m\n1,5,2,3\nseed,score,m,n\n", "line 3: the seed `seed` is not a whole"),
        ("seed,score\n1,12,5\n", "line 2: 3 cells, but the header has 2"),
        ("seed;score\n1;1.234\n", "line 2: the score `1.234` could be a decimal or thousands"),
        ("seed,score,verdict\n1,5,OK?\n", "line 2: the verdict `OK?` is not AC"),
        ("seed,score,reason\n1,5,\"oops\n2,6,\n", "line 2: a quote is never closed"),
        ("seed,score,Score\n1,5,6\n", "line 1: two columns are named `score`"),
        ("1,5\n2,6\n", "line 1: no header with the columns `seed` and `score`"),
        ("\n", "the file is empty"),
        ("{\"id\": 0, \"score\": 1}\n{\"id\": 0}\n", "line 2: duplicate seed 0"),
        ("{\"id\": 0}\n\n{\"id\": 1, \"score\": \"x\"}\n", "line 3: the score `x` is not a number"),
        ("{\"id\": 0}\n{\"id\": 1, \"sc", "line 2: EOF while parsing"),
    ] {
        let error = format!("{:#}", parse(text).unwrap_err());
        assert!(error.starts_with(&format!("file: {message}")), "{error}");
    }
}

#[test]
fn other_harnesses_files_are_told_apart() {
    for text in [
        "{\"id\": 1}\n{\"id\": 0, \"score\": 18, \"N\": 20}\n",
        r#"{"cases": [{"seed": 0, "score": 18, "error_message": ""}, {"seed": 1, "score": 0}]}"#,
        r#"{"0000": 18, "0001": 0}"#,
    ] {
        let run = parse(text).unwrap();
        assert_eq!(outcomes(&run), [(0, 18.0, true), (1, 0.0, false)]);
        assert_eq!(run.results[0].features.get("n"), text.contains('N').then_some(20.0));
    }
}

#[test]
fn real_files_of_other_harnesses_read() {
    let Some(folder) = real_data("other-harnesses") else { return };
    for (name, cases, failures, total) in [
        ("result_20261225_051417.json", 6, 1, 431.0),
        ("best_scores.json", 5, 0, 431.0),
        ("psytester_v2.res", 5, 0, 8523.0),
        ("psytester_with_failure.res", 5, 5, 0.0),
    ] {
        let found = outcomes(&scores::read(&folder.join(name), Objective::Max).unwrap());
        assert_eq!(found.len(), cases);
        assert_eq!(found.iter().filter(|outcome| !outcome.2).count(), failures);
        assert_eq!(found.iter().map(|outcome| outcome.1).sum::<f64>(), total);
    }
}
