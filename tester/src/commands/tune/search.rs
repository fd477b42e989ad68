//! Search the parameters on shared seeds, then confirm the winner on fresh ones.

use crate::analysis::compare::Comparison;
use crate::config::tune::Space;
use crate::model::{Bests, Filter, Run, SeedList};
use crate::output::note;
use crate::store::scores;
use crate::util::files;
use anyhow::{Context, Result, ensure};

use super::outcome::{Outcome, Trial};
use super::sampler::{self, Setting};
use super::study::{Role, Study};

/// What to search.
pub struct Search<'a> {
    pub space: &'a Space,
    pub seeds: &'a SeedList,
    pub trials: usize,
    /// How many fresh seeds the winner is confirmed on.
    pub confirm: u64,
}

impl Search<'_> {
    /// Runs the study to its end, passing over whatever it has done before.
    pub fn run(&self, study: &mut Study<'_>) -> Result<Outcome> {
        let cases = study.prepare(self.seeds)?;
        let mut leader = study.run(Role::Trial(0), "defaults", &Setting::new(), &cases, None)?;
        if leader.results.iter().all(|result| !result.is_accepted()) {
            let reason = leader.results.first().and_then(|result| result.reason.as_deref());
            anyhow::bail!(
                "with no parameter set, the solver fails every case: {}",
                reason.unwrap_or_default()
            );
        }
        let (mut trials, mut winner) = (Vec::<Trial>::new(), None::<Trial>);
        for number in 1..=self.trials {
            let title = format!("trial {number}");
            let Some(setting) = self.setting(study, number, &trials)? else {
                note("Every setting has been tried.");
                break;
            };
            let run = study.run(Role::Trial(number), &title, &setting, &cases, Some(&leader))?;
            let lead = winner.as_ref().map_or(0.0, |winner| winner.gain);
            let trial = Trial::new(number, setting, &run, &leader, lead);
            note(&trial);
            if !trial.dropped && trial.gain > lead {
                (leader, winner) = (run, Some(trial.clone()));
            }
            trials.push(trial);
        }
        let confirmation = winner.as_ref().map(|winner| self.confirm(study, winner)).transpose()?;
        Ok(Outcome::new(study.folder.clone(), trials, winner, confirmation))
    }

    fn setting(
        &self,
        study: &Study<'_>,
        number: usize,
        trials: &[Trial],
    ) -> Result<Option<Setting>> {
        if let Some(stored) = study.find(Role::Trial(number)) {
            let mut setting = stored.info.record.solver.env.clone();
            setting.retain(|name, _| self.space.contains_key(name));
            return Ok(Some(setting));
        }
        let tried: Vec<_> = trials.iter().map(|trial| (&trial.setting, trial.gain)).collect();
        sampler::propose(self.space, &tried)
    }

    /// The best of many trials owes part of its lead to luck, so it meets the defaults once more, on
    /// seeds that no run of the study has seen.
    fn confirm(&self, study: &mut Study<'_>, winner: &Trial) -> Result<Comparison> {
        let name = format!("trial {} on {} fresh seeds", winner.number, self.confirm);
        let rival = format!("defaults against {name}");
        let seeds = match study.confirmation_seeds(&winner.setting, self.confirm) {
            Some(seeds) => seeds.parse()?,
            None => {
                let last = study.last_seed()?;
                let end = last
                    .checked_add(self.confirm)
                    .context("no seeds are left above the study's")?;
                (last + 1..=end).collect()
            }
        };
        note(format!("Confirming trial {} on seeds {seeds}.", winner.number));
        let cases = study.prepare(&seeds)?;
        let mut runs = Vec::new();
        for (label, title, setting) in
            [("defaults", &rival, &Setting::new()), ("winner", &name, &winner.setting)]
        {
            let run =
                study.run(Role::Confirmation(&seeds, setting), title, setting, &cases, None)?;
            runs.push(Run { label: label.into(), ..run });
        }
        let mut bests = Bests::new(runs[0].objective);
        runs.iter().for_each(|run| bests.add(&run.results));
        for run in &runs {
            files::replace(
                &study.folder.join(format!("{}.csv", run.label)),
                &scores::to_csv(run, |result| bests.ratio(result))?,
            )?;
        }
        Comparison::new(&runs[0], &runs[1], &Filter::default(), &bests)
    }
}

/// A study's name is a folder's.
pub fn parse_name(name: &str) -> Result<String> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
    ensure!(!name.is_empty() && name.chars().all(is_plain), "use letters, digits, `-` and `_`");
    Ok(name.into())
}
