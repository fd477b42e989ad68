//! Making a long history quickly. It is in format 1, which every version of the tester reads.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sha2::{Digest, Sha256};

const SETTINGS: &str = "[problem]
name = \"demo\"
objective = \"max\"
judge = \"sh judge.sh\"

[solver]
run = \"echo 1000\"
";
const JUDGE: &str = "read score < \"$2\"; echo \"Score = $score\"\n";
const FIRST_START: i64 = 1_700_000_000;

/// The ids of a project's runs, oldest first.
pub fn run_ids(project: &Path) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for entry in fs::read_dir(project.join(".tester/runs"))? {
        ids.push(entry?.file_name().to_string_lossy().into_owned());
    }
    ids.sort();
    Ok(ids)
}

/// Makes `folder` a project with `runs` runs on `seeds` seeds. Its cases have two features and no
/// target, scores rise slowly from run to run, and one case in a thousand fails.
/// A folder that has a history is left as it is.
pub fn history(folder: &Path, runs: usize, seeds: u64) -> Result<()> {
    if folder.join(".tester").exists() {
        return Ok(());
    }
    fs::create_dir_all(folder.join("in"))?;
    fs::write(folder.join("tester.toml"), SETTINGS)?;
    fs::write(folder.join("judge.sh"), JUDGE)?;
    let mut random = Pcg64::seed_from_u64(0);
    let mut cases = Vec::new();
    for seed in 0..seeds {
        let n = random.gen_range(20..=40);
        let m = random.gen_range(1..=100);
        let case = format!("{n} {m} {seed}\n");
        fs::write(folder.join(format!("in/{seed:04}.txt")), &case)?;
        let hash = &format!("{:x}", Sha256::digest(&case))[..16];
        cases.push((
            f64::from(n * 25_000),
            format!(r#""case_hash":"{hash}","features":{{"n":{n}.0,"m":{m}.0}}"#),
        ));
    }

    let answer = lz4_flex::compress_prepend_size(b"1000\n");
    for number in 0..runs {
        let started = jiff::Timestamp::from_second(FIRST_START + 60 * number as i64)?;
        let letters: String = (0..4).map(|_| random.gen_range('g'..='z')).collect();
        let run =
            folder.join(format!(".tester/runs/{}-{letters}", started.strftime("%Y%m%d-%H%M%S")));
        let solver = format!("{:016x}", random.r#gen::<u64>());
        let strength = 1.0 + 0.2 * number as f64 / runs as f64;
        let mut lines = String::new();
        for (seed, (size, case)) in cases.iter().enumerate() {
            let score = (size * strength * random.gen_range(0.9..1.1)) as u64;
            let (score, verdict) =
                if random.gen_ratio(1, 1000) { (0, "WA") } else { (score, "AC") };
            let time = random.gen_range(1700..1850);
            writeln!(
                lines,
                r#"{{"result":{{"seed":{seed},"score":{score},"verdict":"{verdict}","target":null,"time_ms":{time}.0,"cpu_ms":{time}.0,"memory_kib":11516,{case},"host":"desk","solver":"{solver}","reason":null}},"answer":[0,{}],"stderr":null}}"#,
                answer.len()
            )?;
        }
        let info = serde_json::json!({
            "format": 1, "started": started, "comment": format!("idea {number}"), "commit": null,
            "dirty": false, "arguments": ["run"], "problem": "demo", "objective": "max",
            "solver": {"command": ["echo", "1000"], "env": {}, "revision": null, "fingerprint": solver},
            "seeds": format!("0-{}", seeds - 1), "time_limit": 2.0, "memory_limit_mib": 1024,
            "in_dir": "in", "out_dir": "out", "csv": null, "stopped_early": false,
        });
        fs::create_dir_all(&run)?;
        fs::write(run.join("files.lz4"), &answer)?;
        fs::write(run.join("results.jsonl"), lines)?;
        fs::write(run.join("run.json"), serde_json::to_vec_pretty(&info)?)?;
    }
    Ok(())
}
