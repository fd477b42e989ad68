//! The stand-in solvers, and what may truly be said of two of them.

use std::path::Path;

/// What git holds of a solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source {
    pub code: u32,
    /// Changes the text, and no score.
    pub comment: u32,
    /// Whether it fails on two seeds.
    pub has_bug: bool,
    pub data: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Solver {
    pub source: Source,
    /// In a file that git ignores.
    pub weights: u32,
    /// A variable.
    pub lever: u32,
}

/// The results that a name stands for.
#[derive(Clone, Debug, Default)]
pub struct Side {
    /// A commit may have been run with several sets of weights, and any one of them is right.
    pub solvers: Vec<Solver>,
    pub is_long: bool,
    /// Whether its seeds are those that a run failed.
    pub is_picked: bool,
}

/// A verdict, as the user reads it.
pub struct Said<'a> {
    pub line: &'a str,
    /// As a fraction.
    pub change: Option<f64>,
    pub pairs: usize,
    pub is_sequential: bool,
}

/// The sequential test needs this many seeds, and so any test has enough.
pub const ENOUGH: usize = 11;

impl Source {
    /// It sends Ctrl-C to the tester on the seed that the file `cut` names, and only once.
    pub fn script(self, cut: &Path) -> String {
        let Self { code, comment, has_bug, .. } = self;
        let bug = if has_bug { "[ $seed = 3 -o $seed = 31 ] && exit 1" } else { "" };
        format!(
            "# {comment}\nread seed; read data < data.txt; read weights < weights\n{bug}
            read pid cut < {cut:?}; [ $cut = $seed ] && mkdir {cut:?}.sent && kill -INT $pid
            strength=$(({code} + data + weights + ${{LEVER:-0}}))
            echo $(((100 + seed * 37 % 400) * (100 + 10 * strength) + seed * strength % 13))"
        )
    }
}

impl Solver {
    pub fn strength(self) -> u32 {
        self.source.code + self.source.data + self.weights + self.lever
    }
}

impl Side {
    pub fn of(solver: Solver) -> Self {
        Self { solvers: vec![solver], ..Self::default() }
    }
}

impl<'a> Said<'a> {
    pub fn read(output: &'a str) -> Option<Self> {
        let after = |start| output.lines().find_map(|line| line.strip_prefix(start));
        let percent = after("Change in geometric mean: ").and_then(|it| it.split_once('%'));
        let pairs = output.lines().find_map(|line| line.split_once(" paired seed")?.0.parse().ok());
        Some(Self {
            line: after("Verdict: ")?,
            change: percent.map(|(number, _)| number.parse::<f64>().unwrap() / 100.0),
            pairs: pairs?,
            is_sequential: output.contains("stopped early"),
        })
    }

    pub fn is_decided(&self) -> bool {
        !self.line.starts_with("unclear")
    }

    /// Why it is not true of these two, if it is not.
    pub fn flaw(&self, baseline: &Side, candidate: &Side) -> Option<&'static str> {
        let is_true = |old: &Solver| {
            candidate.solvers.iter().any(|new| self.fits(*old, *new, baseline.is_picked))
        };
        if candidate.is_picked {
            self.is_decided().then_some("a verdict from picked seeds")
        } else if !baseline.solvers.iter().any(is_true) {
            Some("not true of these solvers")
        } else {
            None
        }
    }

    fn fits(&self, old: Solver, new: Solver, may_abstain: bool) -> bool {
        let score = |solver: Solver| f64::from(100 + 10 * solver.strength());
        let change = score(new) / score(old) - 1.0;
        let word = ["worse", "unclear", "better"]
            [(1 + new.strength().cmp(&old.strength()) as i8) as usize];
        let may_abstain = may_abstain
            || self.pairs < ENOUGH
            || self.is_sequential
            || old.source.has_bug != new.source.has_bug;
        self.change.is_none_or(|said| (said - change).abs() < 0.005)
            && (self.line.starts_with(word) || may_abstain && !self.is_decided())
    }
}
