//! One day: what is done, and what each name then stands for.

use std::collections::HashMap;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::truth::{ENOUGH, Said, Side, Solver, Source};
use crate::folder::{Folder, Ran};

const STEPS: usize = 60;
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

pub struct Fault {
    pub is_verdict: bool,
    /// All that led to it.
    pub story: String,
}

/// What the user can call some results.
#[derive(Clone, Debug)]
enum Name {
    Commit(String),
    Run(String),
    File,
}

#[derive(Clone)]
struct Run {
    side: Side,
    baseline: Option<Side>,
    /// What `--again` or `--rev` named.
    of: Option<Name>,
}

pub struct Day {
    pub verdicts: u64,
    pub decided: u64,
    pub faults: Vec<Fault>,
    folder: Folder,
    tester: String,
    random: Pcg64Mcg,
    story: Vec<String>,
    today: Solver,
    /// Each with the text of its `scores.csv`.
    commits: HashMap<String, (Source, String)>,
    head: String,
    runs: HashMap<String, Run>,
    latest: Option<Run>,
    /// The names that can be picked, oldest first.
    names: Vec<Name>,
    /// Every text that `scores.csv` has had.
    files: HashMap<String, Side>,
    /// The weights that there have been.
    weights: Vec<u32>,
}

impl Day {
    pub fn play(seed: u64, tester: &str) -> Self {
        let mut day = Self {
            verdicts: 0,
            decided: 0,
            faults: Vec::new(),
            folder: crate::contest(""),
            tester: tester.into(),
            random: Pcg64Mcg::seed_from_u64(seed),
            story: vec![format!("day {seed}")],
            today: Solver::default(),
            commits: HashMap::new(),
            head: String::new(),
            runs: HashMap::new(),
            latest: None,
            names: vec![Name::File],
            files: HashMap::new(),
            weights: vec![0],
        };
        day.folder.ok("sh -c 'git init -q; rm in/0[1-9]*'");
        day.save();
        day.start(String::new(), Run { side: Side::of(day.today), baseline: None, of: None });
        day.commit("-A");
        for _ in 0..STEPS {
            match day.random.gen_range(0..100) {
                0..22 => day.edit(),
                22..31 => day.commit("-A"),
                31..34 => day.commit("solver data.txt"),
                34..38 => day.branch(),
                38..72 => day.run(),
                72..76 => day.resume(),
                76..78 => _ = day.call("prune --keep 3"),
                78..80 => day.lose_history(),
                80..84 => day.show(),
                84..87 => day.rank(),
                _ => day.compare(),
            }
        }
        day
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.gen_ratio(percent, 100)
    }

    fn save(&mut self) {
        let Solver { source, weights, .. } = self.today;
        self.story.push(format!("now {:?}", self.today));
        self.folder.set_solver(&source.script(&self.folder.path(".tester/cut")));
        self.folder.write("data.txt", format!("{}\n", source.data));
        if self.folder.read("weights") != format!("{weights}\n") {
            self.folder.write("weights", format!("{weights}\n"));
            self.weights.push(weights);
        }
    }

    fn edit(&mut self) {
        let (source, value) = (&mut self.today.source, self.random.gen_range(0..6));
        match self.random.gen_range(0..20) {
            0..9 => source.code = value,
            9..13 => source.data = value,
            13..16 => source.comment += 1,
            16..18 => source.has_bug ^= true,
            _ => self.today.weights = value,
        }
        self.save();
    }

    fn git(&mut self, line: &str) -> String {
        self.story.push(format!("git {line}"));
        let identity =
            "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
        self.folder.ok(&format!("git {identity} {line}")).stdout
    }

    fn commit(&mut self, files: &str) {
        self.git(&format!("add {files}"));
        self.git(&format!("commit -q --allow-empty -m {}", self.story.len()));
        self.head = self.folder.ok("git rev-parse --short=7 HEAD").stdout.trim().into();
        self.story.push(format!("HEAD is {}", self.head));
        let file = self.folder.ok("git show HEAD:scores.csv").stdout;
        self.commits.insert(self.head.clone(), (self.today.source, file));
        self.names.push(Name::Commit(self.head.clone()));
    }

    fn branch(&mut self) {
        let Name::Commit(commit) = self.pick(|name| matches!(name, Name::Commit(_))) else {
            return;
        };
        self.git(&format!("checkout -q -f -B branch{} {commit}", self.story.len()));
        (self.today.source, self.head) = (self.commits[&commit].0, commit);
    }

    /// As in a fresh clone.
    fn lose_history(&mut self) {
        self.story.push("rm -r .tester".into());
        self.folder.ok("rm -rf .tester");
        self.runs.clear();
        self.latest = None;
        self.names.retain(|name| !matches!(name, Name::Run(_)));
    }

    /// Recent ones are the likelier.
    fn pick(&mut self, is_wanted: impl Fn(&Name) -> bool) -> Name {
        let names = Vec::from_iter(self.names.iter().filter(|it| is_wanted(it)).cloned());
        let reach = if self.chance(60) { 3 } else { names.len() };
        let recent = &names[names.len().saturating_sub(reach)..];
        recent.choose(&mut self.random).cloned().unwrap_or(Name::File)
    }

    fn pick_any(&mut self) -> Name {
        match self.random.gen_range(0..10) {
            0..3 => Name::Commit(self.head.clone()),
            3 => Name::File,
            _ => self.pick(|_| true),
        }
    }

    fn word(&self, name: &Name) -> String {
        match name {
            Name::Commit(commit) if *commit == self.head => "HEAD".into(),
            Name::Commit(word) | Name::Run(word) => word.clone(),
            Name::File => "scores.csv".into(),
        }
    }

    fn side(&self, name: &Name) -> Side {
        match name {
            Name::Commit(commit) => {
                let source = self.commits[commit].0;
                let solvers =
                    self.weights.iter().map(|&weights| Solver { source, weights, lever: 0 });
                Side { solvers: solvers.collect(), ..Side::default() }
            }
            Name::Run(id) => self.runs[id].side.clone(),
            Name::File => self.files[&self.folder.read("scores.csv")].clone(),
        }
    }

    /// As [`Day::side`], unless the verdict says that a commit has another's scores, and says whose.
    fn side_as_said(&self, name: &Name, line: &str) -> Side {
        let Name::Commit(commit) = name else { return self.side(name) };
        let marker = format!(" in place of {}'s", self.word(name));
        let Some((before, _)) = line.split_once(&marker) else {
            let is_unknown = line.contains(&format!("not known to be {}'s", self.word(name)));
            return if is_unknown {
                self.files[&self.commits[commit].1].clone()
            } else {
                self.side(name)
            };
        };
        self.side(&Name::Commit(before[before.len() - 7..].into()))
    }

    /// Today's solver, or that of `--again` or `--rev`.
    fn solver(&self, of: Option<&Name>) -> Solver {
        match of {
            Some(Name::Run(id)) => self.runs[id].side.solvers[0],
            Some(Name::Commit(commit)) => Solver { source: self.commits[commit].0, ..self.today },
            _ => self.today,
        }
    }

    fn run(&mut self) {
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
            line += &format!(
                " --against {}{}",
                self.word(name),
                flags.choose(&mut self.random).unwrap()
            );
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
    fn start(&mut self, flags: String, run: Run) -> Option<Ran> {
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

    fn resume(&mut self) {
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

    fn show(&mut self) {
        let Name::Run(id) = self.pick(|name| matches!(name, Name::Run(_))) else { return };
        let (ran, run) = (self.call(&format!("show {id}")), self.runs[&id].clone());
        run.baseline.iter().for_each(|baseline| self.check(&ran, baseline, &run.side));
    }

    fn compare(&mut self) {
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

    fn rank(&mut self) {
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
        let label = |place: usize| ranking["ranking"][place]["label"].as_str().unwrap().to_string();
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

    fn call(&mut self, arguments: &str) -> Ran {
        self.call_with("", "none", arguments)
    }

    /// The solver interrupts the tester on the seed `cut`.
    fn call_with(&mut self, variable: &str, cut: &str, arguments: &str) -> Ran {
        let note = format!("mkdir -p .tester; echo $$ {cut} > .tester/cut");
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

impl Drop for Day {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.story.join("\n"));
        }
    }
}
