//! Readying the test that follows a run against a baseline while its results arrive.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use treant_core::analysis::Scale;
use treant_core::analysis::compare::StopRule;
use treant_core::analysis::compare::live::{self, LiveComparison, Tests, turn};
use treant_core::model::Run;

use super::baseline::Baseline;
use super::plan::Plan;
use crate::engine::check_same_cases;
use crate::problem::CaseInfo;
use crate::project::Project;
use crate::store::history::StoredRun;

/// A comparison that is ready for the first result.
pub struct LiveTest {
    pub live: LiveComparison,
    pub collapse: f64,
    /// The cases to play before an early "better".
    pub risky: Vec<CaseInfo>,
    pub scale: Scale,
}

impl Baseline {
    /// Shuffles `cases` so that any start of them is a fair sample. The order is the same each time,
    /// so a resumed run continues the same test. A baseline that `is_played` has results to come.
    pub fn start_test(
        &self,
        project: &Project,
        plan: &Plan,
        cases: &mut [CaseInfo],
        is_played: bool,
    ) -> Result<LiveTest> {
        let baseline = &self.run;
        let request = &plan.request;
        let mut order = Vec::from_iter(cases.iter().map(|case| case.seed));
        // The test meets the results of each solver that plays, those from before a resume too.
        let nothing = Run { objective: baseline.objective, ..Run::default() };
        let candidate = plan.resumed.as_ref().map_or(nothing.clone(), StoredRun::without_results);
        let partner = baseline.stored.clone().filter(|_| plan.resumed.is_some());
        let played = Run { stored: partner, ..nothing };
        let known = if is_played { &played } else { baseline };
        let scale = project.scale_on(request.measure, &[known, &candidate], &order)?;
        let scale = scale.with_time_limit(request.timing.real_seconds(request.time_limit));
        let live = if is_played {
            order.sort_by_cached_key(|&seed| turn(seed));
            LiveComparison::interleaved(&scale, &order)
        } else {
            let lacking = live::order(baseline, &mut order);
            ensure!(lacking < order.len(), "{} has none of these seeds", baseline.label);
            check_same_cases(baseline, cases)?;
            if lacking > 0 {
                project.events.note(format!(
                    "{} lacks {lacking} of these {} seeds. Only the {} that it has are compared, and they run first.",
                    baseline.label,
                    order.len(),
                    order.len() - lacking
                ));
            }
            LiveComparison::against(&scale, baseline, &order)
        };
        let places: HashMap<u64, usize> = order.into_iter().zip(0..).collect();
        cases.sort_by_cached_key(|case| places[&case.seed]);
        let is_compared = |seed| is_played || baseline.get(seed).is_some();
        let risky = match request.stop_early {
            true => risky_cases(project, &scale, cases, is_compared)?,
            false => Vec::new(),
        };
        let mut rule = StopRule::new(&scale, baseline, request.tolerance);
        if let Some(stored) = &plan.resumed {
            let is_new_look = stored.info.seed_list()? != cases.iter().map(|it| it.seed).collect();
            let looks = live::extensions([baseline, &candidate]) + usize::from(is_new_look);
            rule.tests = Tests::after_extensions(looks);
        }
        let earlier =
            plan.resumed.as_ref().filter(|run| run.info.request.against == request.against);
        if let Some(collapse) = earlier.and_then(|run| run.info.record.collapse) {
            rule.collapse = collapse;
        }
        Ok(LiveTest { collapse: rule.collapse, live: live.with_rule(rule), risky, scale })
    }
}

/// The cases on which recent runs failed or collapsed, among those that are compared.
pub fn risky_cases(
    project: &Project,
    scale: &Scale,
    cases: &[CaseInfo],
    is_compared: impl Fn(u64) -> bool,
) -> Result<Vec<CaseInfo>> {
    let compared = cases.iter().filter(|case| is_compared(case.seed));
    let compared: HashMap<u64, &CaseInfo> = compared.map(|case| (case.seed, case)).collect();
    let seeds = project.store.risky_seeds(scale.bests())?;
    let risky = seeds.iter().filter_map(|seed| Some((*compared.get(seed)?).clone()));
    Ok(risky.take((cases.len() / 10).max(20)).collect())
}
