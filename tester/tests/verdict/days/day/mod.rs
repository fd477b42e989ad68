//! One day: what is done, and what each name then stands for.

mod commands;

use std::collections::HashMap;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::truth::{Side, Solver, Source};
use crate::folder::Folder;

const STEPS: usize = 60;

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
        let is_unknown = line.contains(&format!("not known to be {}'s", self.word(name)));
        match line.split_once(&marker) {
            Some((before, _)) => self.side(&Name::Commit(before[before.len() - 7..].into())),
            None if is_unknown => self.files[&self.commits[commit].1].clone(),
            None => self.side(name),
        }
    }
}

impl Drop for Day {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.story.join("\n"));
        }
    }
}
