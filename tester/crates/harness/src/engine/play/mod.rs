//! One solver's try at one case, watched, and as it is stored.

mod scaling;

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, ensure};
use treant_core::model::{CaseFiles, CaseResult, Fact, Limits, Role, Score, SharedText, Verdict};
use treant_process::{Launch, Supervisor, clock, interrupt};

use crate::problem::{Attempt, CaseInfo, Problem};
use crate::solver::Solver;

pub struct Played {
    pub result: CaseResult,
    pub files: CaseFiles,
    /// The files that the solver used, and those that the judge did.
    pub used: [Vec<Fact>; 2],
    pub was_cancelled: bool,
    /// Whether the judge was killed, so that the result is not to be kept.
    pub is_unjudged: bool,
}

/// Plays `launch`, which starts `solver`. `None` if a file changed under the solver or the judge,
/// so that the case must be played again. A solver that cannot be put on its clock is an error, of
/// the type [`clock::Unreached`].
pub fn play(
    problem: &dyn Problem,
    case: &CaseInfo,
    solver: &Solver,
    launch: &Launch,
    limits: Limits,
    supervisor: &Supervisor,
) -> Result<Option<Played>> {
    ensure!(
        !launch.env.contains_key(clock::VARIABLE),
        "the tester sets {} itself; give its value to --time-scale",
        clock::VARIABLE
    );
    let is_scaled = launch.timing.time_scale != 1.0;
    loop {
        let scales_itself = is_scaled && scaling::is_own(&solver.view, launch);
        let observer = solver.view.observer();
        let launch = Launch { observer: Some(observer.clone()), scales_itself, ..launch.clone() };
        let attempt = problem.attempt(case, &launch, limits, supervisor);
        // A program that would not start may have been refused a file, and that is the better reason.
        let Some(used) = observer.finish()? else { return attempt.map(|_| None) };
        let attempt = attempt?;
        let reach = &attempt.ending.reach;
        if is_scaled && !scales_itself && scaling::discover(&solver.view, &launch, reach, &used)? {
            continue;
        } else if let Some(unreached) = &reach.unreached {
            return Err(unreached.clone().into());
        }
        return Ok(Played::new(problem, case, attempt, used));
    }
}

impl Played {
    /// `None` if the attempt is void.
    pub fn new(
        problem: &dyn Problem,
        case: &CaseInfo,
        attempt: Attempt,
        used: Vec<Fact>,
    ) -> Option<Self> {
        static HOST: LazyLock<SharedText> =
            LazyLock::new(|| gethostname::gethostname().to_string_lossy().into());
        let Attempt { outcome, ending, target, features: found, judge_used } = attempt;
        let judge_used = judge_used?;
        let is_unjudged = outcome.as_ref().is_err_and(|failure| failure.is_unjudged());
        let (score, verdict, reason) = match outcome {
            Ok(score) => (score, Verdict::Accepted, None),
            Err(failure) => (Score::default(), failure.verdict, Some(failure.reason.into())),
        };
        let mut features = case.features.clone();
        for (name, value) in found.iter() {
            features.set(name, value);
        }
        let millis = |time: Duration| Some(time.as_micros().div_ceil(1000) as f64);
        let result = CaseResult {
            seed: case.seed,
            score,
            verdict,
            target,
            time_ms: millis(ending.wall),
            cpu_ms: millis(ending.cpu),
            memory_kib: Some(ending.memory_kib),
            case_hash: Some(case.hash.as_str().into()),
            features,
            reason,
            host: Some(HOST.clone()),
            judge: problem.program(Role::Judge).and_then(|judge| judge.fingerprint_on(&judge_used)),
            ..CaseResult::default()
        };
        let was_cancelled = ending.is_cancelled();
        let files = CaseFiles { answer: ending.stdout, stderr: ending.stderr };
        Some(Self { result, files, used: [used, judge_used], was_cancelled, is_unjudged })
    }

    /// A failure may be the interruption's doing, if that reached the solver too.
    pub fn may_be_cut_short(&self) -> bool {
        self.was_cancelled || !self.result.is_accepted() && interrupt::requested()
    }
}
