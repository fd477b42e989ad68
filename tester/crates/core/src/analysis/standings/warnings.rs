//! Warnings that come with standings.

use super::runs::has_negative_scores;
use crate::model::sheet::Sheet;
use crate::model::{Filter, Objective, Run};
use crate::text::count;

/// Why a place may not be what it seems.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StandingsWarning {
    #[error(
        "{name} lacks {missing} of the {of} cases, which earn nothing; `tester run --seeds-from` \
         with input.csv runs them all"
    )]
    RunLacksCases { name: String, missing: usize, of: usize },
    #[error("result.csv lacks some scores of {}; those cases earn nothing", some_of(.0))]
    ShortRows(Vec<String>),
    #[error(
        "the row `{0}` counts as an entrant, as its numbers are not known to sum up the other rows"
    )]
    SummaryRow(String),
    #[error("--where leaves out {} with no number for `{}` in input.csv", count(*.0, "case"), .1)]
    NoFeature(usize, String),
    #[error("{0} was run to {1} the score, and these standings reward the opposite")]
    Objective(String, &'static str),
    #[error("{0} has scores below 0, which this format counts as failures")]
    Negative(String),
}

/// What may be wrong with the inputs themselves.
pub(super) fn of_inputs(sheet: &Sheet, runs: &[&Run], filter: &Filter) -> Vec<StandingsWarning> {
    let mut warnings =
        Vec::from_iter(sheet.odd_names.iter().cloned().map(StandingsWarning::SummaryRow));
    for name in filter.features() {
        let lacking = sheet.cases.iter().filter(|case| case.features.get(name).is_none()).count();
        warnings.extend((lacking > 0).then(|| StandingsWarning::NoFeature(lacking, name.into())));
    }
    for run in runs {
        // A file of results says only if it minimises.
        let is_stated = run.stored.is_some() || run.objective == Objective::Min;
        if is_stated && run.objective != sheet.objective {
            let aim = if run.objective == Objective::Max { "maximise" } else { "minimise" };
            warnings.push(StandingsWarning::Objective(run.called(), aim));
        }
        if has_negative_scores(run) {
            warnings.push(StandingsWarning::Negative(run.called()));
        }
    }
    warnings
}

fn some_of(names: &[String]) -> String {
    let more =
        if names.len() > 5 { format!(" and {} more", names.len() - 5) } else { String::new() };
    names[..names.len().min(5)].join(", ") + &more
}
