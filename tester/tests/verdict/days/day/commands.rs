//! The tester's commands, and the check of what each says.

use std::collections::HashMap;

use rand::Rng;
use rand::seq::SliceRandom;

use treant_core::model::RunEntry;

use super::{Day, Fault, Name, Run};
use crate::days::truth::{ENOUGH, Said, Side, Solver};
use crate::folder::Ran;

const SEEDS: usize = 40;
/// What a command may rightly be refused for.
const REFUSALS: [&str; 8] = [
    "passes --where",
    "cannot resume",
    "nothing to resume",
    "no seed in common",
    "has none of these seeds",
    "has freed the source",
    "is not stored here",
    "is gone",
];

impl Day {
    /// Today's solver, or that of `--again` or `--rev`.
    fn solver(&self, of: Option<&Name>) -> Solver {
        match of {
            Some(Name::Run(id)) => self.runs[id].side.solvers[0],
            Some(Name::Commit(commit)) => Solver { source: self.commits[commit].0, ..self.today },
            _ => self.today,
        }
    }

    pub(super) fn run(&mut self) {
        let earlier = self.pick(|name| !matches!(name, Name::File));
        let (mut line, mut of, mut lever) = (String::new(), None, None);
        let (mut is_picked, mut is_long) = (false, self.chance(8));
        match (self.random.gen_range(0..20), &earlier, &self.latest) {
            (0, ..) => (line, lever) = (" -e LEVER=2".into(), Some(2)),
            (1, ..) => (line, lever) = ("LEVER=1 ".into(), Some(1)),
            (2 | 3, Name::Run(id), _) => (line, of) = (format!(" --again {id}"), Some(earlier)),
            (2 | 3, Name::Commit(it), _) => (line, of) = (format!(" --rev {it}"), Some(earlier)),
            // It takes the solver, the variables and the limits of the latest run.
            (4, _, Some(latest)) => {
                (line, is_picked, of) = (" --failed".into(), true, latest.of.clone());
                lever = Some(latest.side.solvers[0].lever);
                is_long |= latest.side.is_long;
            }
            _ => {}
        }
        let mut solver = self.solver(of.as_ref());
        solver.lever = lever.unwrap_or(solver.lever);
        let side = Side { solvers: vec![solver], is_long, is_picked };
        let seeds = [" --seeds 0-3", " --seeds 20-69", " --where \"seed<25\""];
        let seeds = seeds.get(self.random.gen_range(0..16));
        let has_own_seeds = is_picked || seeds.is_some();
        line += seeds.unwrap_or(&"");
        line += if is_long { " --time-limit 600" } else { "" };
        line +=
            ["", "", "", "", " --jobs 1", " --csv out/other.csv"].choose(&mut self.random).unwrap();
        let baseline = self.chance(75).then(|| self.pick_any());
        if let Some(name) = &baseline {
            let flags =
                ["", "", " --stop-early", " --stop-early", " --tolerance 2%", " --interleave"];
            let flag = flags.choose(&mut self.random).unwrap();
            line += &format!(" --against {}{flag}", self.word(name));
        }
        let run = Run { side, baseline: baseline.as_ref().map(|name| self.side(name)), of };
        let Some(ran) = self.start(line, run) else { return };
        let is_playable = matches!(baseline, Some(Name::Commit(_)));
        if is_playable
            && !has_own_seeds
            && Said::read(&ran.stdout).is_some_and(|it| it.pairs < ENOUGH)
        {
            self.fault(false, "too few seeds", &ran);
        }
    }

    /// Runs with these `flags`, which may begin with a variable, and now and then interrupts.
    pub(super) fn start(&mut self, flags: String, run: Run) -> Option<Ran> {
        let (variable, flags) =
            flags.strip_prefix("LEVER=1 ").map_or(("", &*flags), |it| ("LEVER=1", it));
        let is_cut = !self.files.is_empty() && self.chance(12);
        let cut = if is_cut { self.random.gen_range(0..SEEDS).to_string() } else { "none".into() };
        let before = self.folder.read("scores.csv");
        let ran = self.call_with(variable, &cut, &format!("run {flags}"));
        let id = run_id(&ran)?;
        self.names.push(Name::Run(id.clone()));
        self.runs.insert(id, run.clone());
        self.latest = Some(run.clone());
        self.check_run(&run, &before, &ran);
        Some(ran)
    }

    pub(super) fn resume(&mut self) {
        let before = self.folder.read("scores.csv");
        let ran = self.call("run --resume");
        if let Some(run) = run_id(&ran).and_then(|id| self.runs.get(&id).cloned()) {
            self.check_run(&run, &before, &ran);
        } else if self.folder.read("scores.csv") != before {
            self.fault(false, "scores.csv is of a run that nobody asked for", &ran);
            self.folder.write("scores.csv", before);
        }
    }

    fn check_run(&mut self, run: &Run, file_before: &str, ran: &Ran) {
        let file = self.folder.read("scores.csv");
        if file != file_before {
            let has_lever = |side: &Side| side.solvers[0].lever > 0;
            if run.side.is_long || has_lever(&run.side) {
                self.fault(false, "an experiment replaced scores.csv", ran);
            }
            self.files.insert(file, run.side.clone());
        }
        if let Some(baseline) = &run.baseline {
            // A baseline that is played again gets the candidate's limit.
            self.check(ran, baseline, &run.side);
        }
    }

    pub(super) fn show(&mut self) {
        let Name::Run(id) = self.pick(|name| matches!(name, Name::Run(_))) else { return };
        let (ran, run) = (self.call(&format!("show {id}")), self.runs[&id].clone());
        run.baseline.iter().for_each(|baseline| self.check(&ran, baseline, &run.side));
    }

    pub(super) fn compare(&mut self) {
        let names = [self.pick_any(), self.pick(|_| true)];
        let ran = self.call(&format!("compare {} {}", self.word(&names[0]), self.word(&names[1])));
        let Some(said) = Said::read(&ran.stdout) else { return };
        let [baseline, candidate] = names.each_ref().map(|name| self.side_as_said(name, said.line));
        let was_replayed = matches!(&names[1], Name::Run(id) if self.runs[id].baseline.is_some());
        if baseline.is_long != candidate.is_long
            && !was_replayed
            && !said.line.contains("time limit")
        {
            self.fault(true, "the time limits differ", &ran);
        }
        self.check(&ran, &baseline, &candidate);
    }

    pub(super) fn rank(&mut self) {
        let names = [(); 3].map(|()| self.pick(|name| matches!(name, Name::Run(_))));
        let words = names.each_ref().map(|name| self.word(name));
        let sides = HashMap::<_, _>::from_iter(
            words.iter().zip(names.each_ref().map(|it| self.side(it).solvers[0])),
        );
        let ran = self.call(&format!("compare {} --json", words.join(" ")));
        if ran.code != Some(0) || sides.values().any(|solver| solver.source.has_bug) {
            return;
        }
        let ranking = ran.json();
        let label = |place: usize| {
            let id = ranking["ranking"][place]["label"].as_str().unwrap();
            RunEntry::short_id(id).to_string()
        };
        self.verdicts += 1;
        if !(0..3).map(|place| sides[&label(place)].strength()).rev().is_sorted() {
            self.fault(true, "ranked out of order", &ran);
        }
    }

    fn check(&mut self, ran: &Ran, baseline: &Side, candidate: &Side) {
        let Some(said) = Said::read(&ran.stdout) else { return };
        self.verdicts += 1;
        self.decided += u64::from(said.is_decided());
        if let Some(flaw) = said.flaw(baseline, candidate) {
            self.fault(true, &format!("{flaw}: {baseline:?} and {candidate:?}"), ran);
        }
    }

    pub(super) fn call(&mut self, arguments: &str) -> Ran {
        self.call_with("", "none", arguments)
    }

    /// The solver interrupts the tester on the seed `cut`.
    fn call_with(&mut self, variable: &str, cut: &str, arguments: &str) -> Ran {
        let note =
            format!("mkdir -p .tester; rm -rf .tester/cut.sent; echo $$ {cut} > .tester/cut");
        let ran = self
            .folder
            .run(&format!("env {variable} sh -c '{note}; exec {} {arguments}'", self.tester));
        let id = run_id(&ran).unwrap_or_default();
        self.story
            .push(format!("{variable} tester {arguments} (cut: {cut}) → {:?} {id}", ran.code));
        let is_refusal = REFUSALS.iter().any(|reason| ran.stderr.contains(reason));
        if !matches!(ran.code, Some(0 | 1 | 130)) && !is_refusal {
            self.fault(false, "a needless error", &ran);
        }
        ran
    }

    fn fault(&mut self, is_verdict: bool, what: &str, ran: &Ran) {
        let story = format!("{}\n{}{}FAULT: {what}", self.story.join("\n"), ran.stderr, ran.stdout);
        self.faults.push(Fault { is_verdict, story });
    }
}

fn run_id(ran: &Ran) -> Option<String> {
    let line = ran.stdout.lines().find_map(|line| line.strip_prefix("Run  "))?;
    line.split_whitespace().next().map(String::from)
}
