//! The search, round by round: which settings to run next, and on which seeds.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use treant_harness::config::tune::{Setting, Space};

use super::Trial;
use super::cube::Cube;
use super::kernel::Kernel;
use super::model::Model;
use super::proposal::propose;

/// The fewest seeds for a new trial, as a number and as a share of the study's.
const FIRST_SEEDS: usize = 4;
const FIRST_SHARE: usize = 12;
/// A new trial also gets one in this many of the runs so far, so that a long study has few trials.
const GROWTH: usize = 60;
/// Runs in a round for each core, so that few cores wait at its end.
const RUNS_PER_SLOT: usize = 6;
/// New trials in one round, each of which holds files open.
const MAX_ROUND: usize = 80;
/// At the end, the leader runs on all the seeds, and the next two on a quarter.
const FINAL_SHARES: [usize; 3] = [1, 4, 4];
/// Random draws before the space is taken to be used up.
const ATTEMPTS: usize = 2000;

/// What a search may spend, and on what machines.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// Trials in all.
    pub trials: usize,
    /// Runs of the solver from now on.
    pub runs: usize,
    /// Cases that can run at a time.
    pub slots: usize,
    /// The fewest seeds that make it worth starting a trial, such as one that must be compiled.
    pub least_seeds: usize,
}

/// Seeds for one trial to run. A new trial has the next free place in the list.
#[derive(Clone, Debug)]
pub struct Allocation {
    pub trial: usize,
    pub setting: Setting,
    pub seeds: Vec<u64>,
}

/// It keeps nothing that it cannot work out again from the trials, so it resumes anywhere.
#[derive(Clone)]
pub struct Search<'a> {
    cube: Cube<'a>,
    /// Settings to try before any other.
    starts: &'a [Setting],
    /// The kernel, and the number of runs that it was fitted to.
    fitted: Option<(Kernel, usize)>,
    /// Whether every setting has been tried, but for those beyond a cliff.
    pub is_exhausted: bool,
}

/// A setting, and how many more seeds it is to get.
type Demand = (Setting, usize);

impl<'a> Search<'a> {
    pub fn new(space: &'a Space, starts: &'a [Setting]) -> Self {
        Self { cube: Cube(space), starts, fitted: None, is_exhausted: false }
    }

    /// The next round, which is empty once the search is over. The defaults come first in `trials`,
    /// and their seeds are the study's.
    pub fn next(&mut self, trials: &[Trial], allowance: Allowance) -> Vec<Allocation> {
        let seeds = trials[0].merits.len();
        let lowest = trials[0].merits.keys().next().copied().unwrap_or(0);
        let mut rng = Pcg64::seed_from_u64(lowest.rotate_left(32) ^ runs(trials) as u64);
        let first = FIRST_SEEDS.max(seeds / FIRST_SHARE).max(allowance.least_seeds).min(seeds);
        let model = self.model(trials);

        let is_cut_short = |trial: &&Trial| !trial.has_failed && trial.merits.len() < first;
        let rest = |trial: &Trial| (trial.setting.clone(), first - trial.merits.len());
        let mut demands: Vec<Demand> = trials.iter().filter(is_cut_short).map(rest).collect();
        // The leaders then need about as many runs as there are seeds.
        let spare = allowance.runs.saturating_sub(seeds.min(runs(trials) / 2) * 6 / 5);
        if demands.is_empty() && spare > 0 && trials.len() <= allowance.trials {
            let allowance = Allowance { runs: spare, least_seeds: first, ..allowance };
            demands = self.explore(model.as_ref(), trials, allowance, &mut rng);
        }
        if let Some(model) = model.filter(|_| demands.is_empty()) {
            demands = promote(&model, trials, &FINAL_SHARES, allowance.slots);
        }
        deal(demands, trials, allowance.runs, &mut rng)
    }

    /// The place of the trial that the model rates highest.
    pub fn leader(&mut self, trials: &[Trial]) -> Option<usize> {
        Some(self.model(trials)?.ranking(trials).first()?.0)
    }

    fn model(&mut self, trials: &[Trial]) -> Option<Model<'a>> {
        let runs = runs(trials);
        // Fitting is the slow part, so it waits until there is half as much again to learn from.
        self.fitted.take_if(|(_, then)| 2 * runs >= 3 * *then);
        let model = Model::fit(self.cube, trials, self.fitted.clone().map(|(kernel, _)| kernel))?;
        self.fitted.get_or_insert((model.kernel(), runs));
        Some(model)
    }

    /// New trials, and more seeds for the leader.
    fn explore(
        &mut self,
        model: Option<&Model<'_>>,
        trials: &[Trial],
        allowance: Allowance,
        rng: &mut Pcg64,
    ) -> Vec<Demand> {
        let made = trials.len() - 1;
        let seeds = allowance.least_seeds.max(runs(trials) / GROWTH).min(trials[0].merits.len());
        let affordable = allowance.runs.div_ceil(seeds).min(allowance.trials - made);
        let planned = made.saturating_add(affordable);
        let opening = (3 * self.cube.0.len() + 6).min(planned.div_ceil(2));
        let width = (RUNS_PER_SLOT * allowance.slots).min(allowance.runs / 2).max(allowance.slots);
        // However many cores there are, the search needs several rounds to learn anything.
        let count = (made / 6).max(4).max(width.div_ceil(seeds).min(planned / 6));
        let count = count.max(opening.saturating_sub(made)).min(affordable).min(MAX_ROUND);
        let seeds = seeds.max(width.div_ceil(count));

        let tried: BTreeSet<&Setting> = trials.iter().map(|trial| &trial.setting).collect();
        let mut drawn = self.starts.to_vec();
        let ranking = model.map(|model| model.ranking(trials)).unwrap_or_default();
        let model = model.filter(|_| made >= opening && !ranking.is_empty());
        if let Some(model) = model {
            let leaders: Vec<&Setting> =
                ranking.iter().map(|&(at, _)| &trials[at].setting).collect();
            // The leader with a suspect's value shows whether that is to blame for a fall.
            for (name, value) in model.cliffs.suspects.iter().take(count / 2) {
                let mut probe = leaders[0].clone();
                probe.insert(name.clone(), value.clone());
                drawn.push(probe);
            }
            drawn.extend(propose(model, &leaders, &tried, (count, seeds), rng));
        } else {
            drawn.extend(self.cube.spread(count, rng));
        }
        let mut demands: Vec<Demand> = Vec::new();
        let random = (0..ATTEMPTS).map(|_| self.cube.random(rng));
        let random = random.filter(|setting| model.is_none_or(|model| model.is_safe(setting)));
        for setting in drawn.into_iter().chain(random) {
            if demands.len() == count {
                break;
            }
            if !tried.contains(&setting) && demands.iter().all(|(other, _)| *other != setting) {
                demands.push((setting, seeds));
            }
        }
        self.is_exhausted = demands.len() < count;
        if let Some(model) = model.filter(|_| !demands.is_empty()) {
            demands.extend(promote(model, trials, &[1], 0));
        }
        demands
    }
}

fn runs(trials: &[Trial]) -> usize {
    trials[1..].iter().map(|trial| trial.merits.len()).sum()
}

/// Doubles the seeds of each leader that may yet win, until it has one in `shares` of them all.
fn promote(model: &Model<'_>, trials: &[Trial], shares: &[usize], slots: usize) -> Vec<Demand> {
    let ranking = model.ranking(trials);
    let mut demands = Vec::new();
    for (&(place, belief), share) in ranking.iter().zip(shares) {
        let has = trials[place].merits.len();
        let lacks = (trials[0].merits.len() / share).saturating_sub(has);
        let may_win = belief.plus(2.0) >= ranking[0].1.mean && model.gain(belief.plus(3.0)) > 0.0;
        if may_win && lacks > 0 {
            demands.push((trials[place].setting.clone(), lacks.min(has.max(2 * slots))));
        }
    }
    demands
}

/// Gives each demand the least used seeds that its trial lacks. So all seeds count alike, and the
/// search does not fit itself to the first few.
fn deal(
    demands: Vec<Demand>,
    trials: &[Trial],
    mut runs: usize,
    rng: &mut Pcg64,
) -> Vec<Allocation> {
    let mut uses: BTreeMap<u64, usize> = BTreeMap::new();
    for &seed in trials.iter().flat_map(|trial| trial.merits.keys()) {
        *uses.entry(seed).or_default() += 1;
    }
    let mut allocations = Vec::new();
    let mut free_place = trials.len();
    for (setting, count) in demands {
        let known = trials.iter().rposition(|trial| trial.setting == setting);
        let is_lacking = |seed: &u64| known.is_none_or(|at| !trials[at].merits.contains_key(seed));
        let mut seeds: Vec<u64> = uses.keys().copied().filter(is_lacking).collect();
        seeds.shuffle(rng);
        seeds.sort_by_key(|seed| uses[seed]);
        seeds.truncate(count.min(runs));
        if seeds.is_empty() {
            continue;
        }
        runs -= seeds.len();
        for seed in &seeds {
            *uses.entry(*seed).or_default() += 1;
        }
        allocations.push(Allocation { trial: known.unwrap_or(free_place), setting, seeds });
        free_place += usize::from(known.is_none());
    }
    allocations
}
