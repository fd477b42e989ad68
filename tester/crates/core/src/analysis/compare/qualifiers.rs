//! What differs between two runs beside their solvers. It is said in the verdict's own line.

use std::collections::BTreeSet;

use super::pairs::Pair;
use super::speed;
use crate::model::{CaseResult, Clock, Disparity, Run, SeedList, StandIn, Verdict};
use crate::text::{count, seed_list};

/// Of two values, the baseline's is first.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Qualifier {
    /// The results are not those of the revision that the user named.
    #[error("with {}, which `{command}` plays", scores_of(.stand_in))]
    StandIn { stand_in: StandIn, command: String },
    #[error("with {}× the time limit, {new} s against {old} s", times(*.new, *.old))]
    TimeLimit { old: f64, new: f64 },
    #[error("with a time scale of {new} against {old}")]
    TimeScale { old: f64, new: f64 },
    #[error("on {1} against {0}")]
    Clock(Clock, Clock),
    #[error("with a memory limit of {1} MiB against {0}")]
    MemoryLimit(u64, u64),
    /// These are set in the shell of one side, or set otherwise.
    #[error("with {} set otherwise in the shell", .0.join(" and "))]
    Variables(Vec<String>),
    #[error("on the host {} against {}", .0[1], .0[0])]
    Hosts([String; 2]),
    #[error("with {} at a time against {}", count(.0[1], "case"), .0[0])]
    Jobs([usize; 2]),
    #[error("on {} against {}", .0[1], .0[0])]
    Cpus([String; 2]),
    #[error("without {} on which the judge was killed ({})", count(.0.len(), "seed"), seed_list(.0))]
    Unjudged(Vec<u64>),
}

pub fn between(runs: [&Run; 2], pairs: &[Pair]) -> Vec<Qualifier> {
    let [baseline, candidate] = runs;
    let side = |side: usize| pairs.iter().map(move |pair| pair.sides()[side]);
    let mut found = Vec::new();
    for disparity in baseline.conditions.disparities(&candidate.conditions) {
        let ran_out = |place| side(place).any(|result| result.verdict == Verdict::MemoryLimit);
        match disparity {
            Disparity::TimeLimit(old, new) => found.push(Qualifier::TimeLimit { old, new }),
            Disparity::TimeScale(old, new) => found.push(Qualifier::TimeScale { old, new }),
            Disparity::Clock(old, new) => found.push(Qualifier::Clock(old, new)),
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
            let cpus = speed::differing_cpus(runs);
            found.extend(cpus.map(|sides| Qualifier::Cpus(sides.map(processors))));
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
        found.push(Qualifier::StandIn { stand_in, command });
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

fn processors(cpus: &[usize]) -> String {
    let list = SeedList::from_iter(cpus.iter().map(|&cpu| cpu as u64));
    if cpus.is_empty() { "the usual processors".into() } else { format!("--cpus {list}") }
}

fn scores_of(StandIn { revision, commit, is_known }: &StandIn) -> String {
    match is_known {
        true => format!("the scores of {commit:.7} in place of {revision}'s"),
        false => format!("scores saved in {commit:.7} that are not known to be {revision}'s"),
    }
}

/// Few digits hide the error of dividing.
fn times(new: f64, old: f64) -> f32 {
    ((new / old * 1000.0).round() / 1000.0) as f32
}
