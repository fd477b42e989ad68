//! The work of single programs: generating, replaying, judging and finding targets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::{self, File};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use treant_tools::{Board, Case, CellMap, Referee, protocol, replay};

use crate::measure::{median, race, timed};
use crate::{Bench, row, stand_ins};

fn cpu_row(work: &str, peer: &str, theirs: f64, ours: f64) {
    let ratio = format!("{:.1}× less", theirs / ours);
    row(work, &format!("{peer}: {theirs:.2} ms of CPU"), &format!("{ours:.2} ms"), &ratio);
}

pub fn generate(bench: &Bench) -> Result<()> {
    let seeds: String = (0..3000).map(|seed| format!("{seed}\n")).collect();
    fs::write(bench.path("seeds.txt"), seeds)?;
    // A new folder each time: making files is the usual job, and overwriting costs differently.
    let round = std::cell::Cell::new(0);
    let args = || format!("seeds.txt -d gen{}", round.replace(round.get() + 1));
    let [theirs, ours] =
        race(5, [&|| Ok(bench.theirs("gen", &args())), &|| Ok(bench.ours("gen", &args()))])?;
    for name in (0..3000).map(treant_seeds::file_name) {
        let read = |folder| fs::read(bench.path(folder).join(&name));
        ensure!(read("gen0")? == read("gen1")?, "{name} differs from the contest's");
    }
    cpu_row("Generate 3000 cases, the same bytes", "contest's `gen`", theirs.cpu_ms, ours.cpu_ms);
    Ok(())
}

/// The answer that the user named, or our solver's first of about 2,600 turns.
fn find_game(bench: &Bench) -> Result<(Case, Vec<u8>)> {
    if let Some(path) = &bench.args.answer {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let seed =
            name.split(|c: char| !c.is_ascii_digit()).next().and_then(|seed| seed.parse().ok());
        let seed = seed.context("the answer's name must start with its seed")?;
        return Ok((treant_gen::generate(seed), fs::read(path)?));
    }
    for case in (0..3000).map(treant_gen::generate) {
        fs::write(bench.path("case.txt"), case.to_bytes())?;
        let mut judge = bench.ours("tester", "judge");
        judge.arg(bench.ours("solver", "").get_program()).args(["--strategy", "dead-end"]);
        let answer = judge.stdin(File::open(bench.path("case.txt"))?).output()?.stdout;
        if replay(&case, &answer).is_ok_and(|turns| turns.abs_diff(2600) <= 100) {
            return Ok((case, answer));
        }
    }
    bail!("no game has about 2,600 turns")
}

pub fn game(bench: &Bench) -> Result<()> {
    let (case, mut answer) = find_game(bench)?;
    let turns = replay(&case, &answer)?;
    // Spell out a closing `-1`, so that every turn is a round trip.
    if let Some(start) = answer.strip_suffix(protocol::GIVE_UP) {
        let mut referee = Referee::new(&case);
        let _ = referee.play_all(start, |_| {});
        answer = [start, &b"0\n".repeat((turns - referee.game().moves()) as usize)].concat();
    }
    fs::write(bench.path("case.txt"), case.to_bytes())?;
    fs::write(bench.path("answer.txt"), &answer)?;

    let vis = || Ok(bench.theirs("vis", "case.txt answer.txt"));
    let score = || Ok(bench.ours("tester", "score case.txt answer.txt"));
    let with_solver = |mut judge: Command| {
        let case = File::open(bench.path("case.txt"))?;
        judge.args(stand_ins::words("replay answer.txt")?).stdin(case);
        Ok(judge)
    };
    let their_judge = || with_solver(bench.theirs("tester", ""));
    let our_judge = || with_solver(bench.ours("tester", "judge"));
    for command in [vis(), score(), their_judge(), our_judge()] {
        let output = command?.output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        ensure!(printed.contains(&format!("Score = {turns}\n")), "the scores differ");
    }

    let [theirs, ours] = race(101, [&vis, &score])?;
    let work = format!("Replay a {turns}-turn answer");
    cpu_row(&work, "contest's `vis`", theirs.cpu_ms, ours.cpu_ms);
    let replay_ms = median((0..1001).map(|_| timed(|| replay(&case, &answer)).1));
    let pace = format!("{:.1} million turns a second", f64::from(turns) / replay_ms / 1e3);
    row("The simulation alone", "", &pace, "");

    let ping =
        |how: &str| Ok(bench.command(&std::env::current_exe()?, &format!("as ping {turns} {how}")));
    let [theirs, ours, bare, pinned] =
        race(101, [&their_judge, &our_judge, &|| ping("bare"), &|| ping("pinned")])?;
    cpu_row("Judge that game live", "contest's `tester`", theirs.cpu_ms, ours.cpu_ms);
    for (floor, cost) in [("bare pipe ping-pong", bare), ("ping-pong pinned to one core", pinned)] {
        let beside = format!("{floor}: {:.2} ms of CPU", cost.cpu_ms);
        let ratio = format!("{:.2}× as much", ours.cpu_ms / cost.cpu_ms);
        row("The same", &beside, &format!("{:.2} ms", ours.cpu_ms), &ratio);
    }
    Ok(())
}

pub fn target(_: &Bench) -> Result<()> {
    let (mut plain_ms, mut our_ms) = (0.0, 0.0);
    for case in (0..300).map(treant_gen::generate) {
        let (plain, ours) =
            (timed(|| dijkstra_target(&case)), timed(|| treant_tools::target(&case)));
        ensure!(plain.0 == ours.0, "the targets differ");
        plain_ms += plain.1 / 300.0;
        our_ms += ours.1 / 300.0;
    }
    cpu_row("One target, mean of 300", "a Dijkstra for each destination", plain_ms, our_ms);
    Ok(())
}

fn dijkstra_target(case: &Case) -> u32 {
    let (before, after) = case.queue.split_at(case.flower_rank());
    let (mut here, mut floor, mut total) = (case.forest.entrance(), case.forest.floor(), 0);
    let mut checked: Board = after.iter().copied().chain([here]).collect();
    floor.remove(case.forest.flower);
    for &goal in before.iter().chain([&case.forest.flower]) {
        if goal == case.forest.flower {
            floor.insert(goal);
            checked = floor;
        } else if checked.contains(goal) || !floor.contains(goal) {
            continue;
        }
        // The cost from entering each cell to standing on the goal.
        let mut cost = CellMap::filled(u32::MAX);
        let mut heap = BinaryHeap::from([Reverse((0, goal))]);
        while let Some(Reverse((paid, cell))) = heap.pop() {
            for next in cell.neighbours() {
                let paid = paid + if checked.contains(next) { 1 } else { 10_001 };
                if floor.contains(next) && next != goal && paid < cost[next] {
                    cost[next] = paid;
                    heap.push(Reverse((paid, next)));
                }
            }
        }
        cost[goal] = 0;
        while here != goal && cost[here] != u32::MAX {
            here = here.neighbours().into_iter().min_by_key(|&next| cost[next]).unwrap_or(goal);
            checked.insert(here);
            total += 1;
        }
    }
    total
}
