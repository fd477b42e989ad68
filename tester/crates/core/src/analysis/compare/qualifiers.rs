//! What differs between two runs beside their solvers. It is said in the verdict's own line.

use std::collections::BTreeSet;
use std::fmt;

use super::pairs::Pair;
use super::speed;
use crate::model::{CaseResult, Disparity, Run, StandIn, Verdict};
use crate::text::{count, seed_list};

/// Of two values, the baseline's is first.
#[derive(Clone, Debug, PartialEq)]
pub enum Qualifier {
    /// The results are not those of the revision that the user named.
    StandIn {
        label: String,
        stand_in: StandIn,
        command: String,
    },
    TimeLimit(f64, f64),
    MemoryLimit(u64, u64),
    /// These are set in the shell of one side, or set otherwise.
    Variables(Vec<String>),
    Hosts([String; 2]),
    Jobs([usize; 2]),
    /// The seeds on which the judge was killed.
    Unjudged(Vec<u64>),
}

pub fn between(runs: [&Run; 2], pairs: &[Pair]) -> Vec<Qualifier> {
    let [baseline, candidate] = runs;
    let side = |side: usize| pairs.iter().map(move |pair| pair.sides()[side]);
    let mut found = Vec::new();
    for disparity in baseline.conditions.disparities(&candidate.conditions) {
        let ran_out = |place| side(place).any(|result| result.verdict == Verdict::MemoryLimit);
        match disparity {
            Disparity::TimeLimit(old, new) => found.push(Qualifier::TimeLimit(old, new)),
            Disparity::MemoryLimit(old, new) if ran_out(usize::from(new < old)) => {
                found.push(Qualifier::MemoryLimit(old, new));
            }
            _ => {}
        }
    }
    // If no result differs, nothing below has had any effect.
    if side(0).zip(side(1)).all(|(old, new)| (old.score, old.verdict) == (new.score, new.verdict)) {
        return found;
    }
    let [old, new] = runs.map(|run| &run.conditions.solver.variables);
    let names =
        BTreeSet::from_iter(old.keys().chain(new.keys()).filter(|&it| old.get(it) != new.get(it)));
    if !names.is_empty() && runs.iter().all(|run| run.conditions.time_limit.is_some()) {
        found.push(Qualifier::Variables(names.into_iter().cloned().collect()));
    }
    let repeats = candidate.stored.as_ref().is_some_and(|it| it.info.record.baseline_repeats);
    if !speed::are_interleaved(runs) && !repeats && runs.into_iter().any(speed::may_watch_the_clock)
    {
        if speed::have_moved(pairs) {
            found.push(Qualifier::Hosts([0, 1].map(|place| hosts(side(place)))));
        } else {
            found.extend(speed::differing_jobs(runs).map(Qualifier::Jobs));
        }
    }
    found
}

/// What is so of one run, whatever it is set against.
pub fn of_run(run: &Run, is_against_stored_run: bool) -> Vec<Qualifier> {
    let mut found = Vec::new();
    if let Some(stand_in) = run.stand_in.clone() {
        let name = crate::text::quote([&stand_in.revision]);
        let command = match is_against_stored_run {
            true => format!("tester run --against {name}"),
            false => format!("tester run --rev {name} --csv .tester/rev.csv"),
        };
        found.push(Qualifier::StandIn { label: stand_in.revision.clone(), stand_in, command });
    }
    let unjudged = run.stored.iter().flat_map(|stored| &stored.info.record.unjudged);
    let unjudged = Vec::from_iter(unjudged.copied().filter(|&seed| run.get(seed).is_none()));
    found.extend((!unjudged.is_empty()).then_some(Qualifier::Unjudged(unjudged)));
    found
}

fn hosts<'a>(results: impl Iterator<Item = &'a CaseResult>) -> String {
    let hosts = BTreeSet::from_iter(results.filter_map(|result| result.host.as_deref()));
    let named = hosts.iter().take(4).copied().chain((hosts.len() > 4).then_some("…"));
    Vec::from_iter(named).join("+")
}

impl fmt::Display for Qualifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StandIn { label, stand_in: StandIn { commit, is_known, .. }, command } => {
                match is_known {
                    true => write!(f, "with the scores of {commit:.7} in place of {label}'s"),
                    false => write!(
                        f,
                        "with scores saved in {commit:.7} that are not known to be {label}'s"
                    ),
                }?;
                write!(f, ", which `{command}` plays")
            }
            Self::TimeLimit(old, new) => {
                // Fewer digits hide the error of dividing.
                let times = ((new / old * 1000.0).round() / 1000.0) as f32;
                write!(f, "with {times}× the time limit, {new} s against {old} s")
            }
            Self::MemoryLimit(old, new) => {
                write!(f, "with a memory limit of {new} MiB against {old}")
            }
            Self::Variables(names) => {
                write!(f, "with {} set otherwise in the shell", names.join(" and "))
            }
            Self::Hosts([old, new]) => write!(f, "on the host {new} against {old}"),
            Self::Jobs([old, new]) => {
                write!(f, "with {} at a time against {old}", count(*new, "case"))
            }
            Self::Unjudged(seeds) => write!(
                f,
                "without {} on which the judge was killed ({})",
                count(seeds.len(), "seed"),
                seed_list(seeds)
            ),
        }
    }
}
