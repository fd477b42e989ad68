//! `--repeat`.

use crate::{column, contest};

#[test]
fn the_noise_is_that_of_the_tries_on_one_seed() {
    // Seeds differ far more than tries do, which score 100, 200, 400 and 800 times the seed's own.
    let folder = contest("echo $(((seed + 1) * (100 << $1)))");
    let race = folder.ok("tester run --seeds 0-4 --repeat 4 --json -- ./solver {rep}").json();
    let noise = &race["entrants"][0]["noise"];
    let as_doublings = |value: &serde_json::Value| value.as_f64().unwrap().ln_1p() / 2_f64.ln();
    assert!((as_doublings(&noise["spread"]) - (5.0_f64 / 3.0).sqrt()).abs() < 1e-9);
    for (place, (tries, doublings)) in [(2, 14.0 / 6.0 - 1.5), (4, 1.5)].into_iter().enumerate() {
        assert_eq!(noise["best_of"][place]["tries"], tries);
        assert!((as_doublings(&noise["best_of"][place]["gain"]) - doublings).abs() < 1e-9);
    }
    assert_eq!(column(&race, "cases"), ["5"]);
    assert_eq!(folder.read("scores.csv"), "");

    folder.ok("tester run --seeds 0 -- ./solver {rep}");
    assert_eq!(folder.column("scores.csv", "score"), ["100"]);
}

#[test]
fn repeats_are_not_more_seeds() {
    let folder = contest("echo $((1000 * V + seed + TRY))");
    let line = "tester run --seeds 0-2 --repeat 10 -e TRY={rep} --sweep V=1,2 --name few";
    folder.run(line).expect(0, "No winner: so few seeds");
    let compared = folder.ok("tester compare few/V=1 few/V=2 --json").json();
    assert_eq!((&compared["pairs"], &compared["verdict"]), (&3.into(), &"unclear".into()));
    assert!((compared["baseline"]["mean_score"].as_f64().unwrap() - 1005.5).abs() < 0.01);
}

#[test]
fn a_try_that_fails_fails_its_seed_and_can_be_repeated() {
    let folder = contest("[ $seed$1 = 12 ] && exit 1; echo 5");
    let line = "tester run --seeds 0-2 --repeat 3 --json -- ./solver {rep}";
    let race = folder.run(line).exits(1).json();
    assert_eq!(column(&race, "failures"), ["1"]);
    folder.run(race["first_failures"][0]["reproduce"].as_str().unwrap()).exits(1);
}
