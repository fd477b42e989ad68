//! One case beside its picture: the answers, and its score in every run.

use treant_core::model::{CaseResult, Objective, Run};
use treant_harness::store::history::StoredRun;

use super::RunLabel;
use super::grid::score_text;

page_data! {
    pub struct CaseFacts {
        seed: String,
        /// Every seed of the runs on screen, for stepping through.
        seeds: Vec<String>,
        answers: Vec<RunAnswer>,
        /// Oldest first.
        history: Vec<PastScore>,
        lower_is_better: bool,
    }

    pub struct RunAnswer {
        pub run: RunLabel,
        pub text: Option<String>,
        /// Why there is no text.
        pub note: Option<String>,
    }

    struct PastScore {
        run: RunLabel,
        /// `None` for a failure.
        score: Option<f64>,
        text: String,
    }
}

impl CaseFacts {
    pub fn new(
        seed: u64,
        runs: &[Run],
        answers: Vec<RunAnswer>,
        history: &[(&StoredRun, &CaseResult)],
    ) -> Self {
        let mut seeds: Vec<u64> =
            runs.iter().flat_map(|run| &run.results).map(|result| result.seed).collect();
        seeds.sort_unstable();
        seeds.dedup();
        let past = |&(run, result): &(&StoredRun, &CaseResult)| PastScore {
            run: RunLabel::of(run),
            score: result.is_accepted().then(|| result.score.value()),
            text: score_text(result),
        };
        Self {
            seed: seed.to_string(),
            seeds: seeds.iter().map(u64::to_string).collect(),
            answers,
            history: history.iter().map(past).collect(),
            lower_is_better: runs.iter().any(|run| run.objective == Objective::Min),
        }
    }
}
