//! Who takes part in a race: every solver at every point of the grid, and the baseline.

use anyhow::{Result, ensure};
use treant_core::model::{Entry, Variables};

use super::sweep::{self, Point};
use crate::problem::placeholders::REPEAT;
use crate::project::Project;
use crate::run::RunOptions;
use crate::run::plan::Plan;
use crate::solver::{Solver, SolverChoice};

/// The tests of all pairs, and the files that are open, grow with these.
const MAX_ENTRANTS: usize = 64;
const MAX_RUNS: usize = 256;

/// One repeat of one entrant.
pub struct Starter {
    pub solver: Solver,
    /// Its part in the race, of which the id is still to come.
    pub entry: Entry,
    pub again: Option<String>,
}

/// Builds and freezes every solver.
pub fn prepare(
    project: &Project,
    options: &RunOptions,
    plan: &Plan,
    prepare: &dyn Fn(&SolverChoice) -> Result<Solver>,
) -> Result<Vec<Starter>> {
    let named = |name: &String| SolverChoice { name: Some(name.clone()), ..plan.solver.clone() };
    let choices = Vec::from_iter(
        [plan.solver.clone()].into_iter().chain(options.other_solvers.iter().map(named)),
    );
    let repeats = options.repeat.map_or(1, |count| count.get().into());
    check_size(options, choices.len(), plan.baseline.is_some(), repeats)?;
    let points = sweep::grid(&options.sweeps)?;
    let mut field = Field { starters: Vec::new(), repeats };

    let mut unused = Vec::from_iter(points[0].variables.keys());
    for choice in &choices {
        // A build that names a swept variable may have no default for it.
        let env = choice.env.clone().into_iter().chain(points[0].variables.clone()).collect();
        let solver = prepare(&SolverChoice { env, ..choice.clone() })?;
        unused.retain(|name| !solver.uses(name));
        let is_named = choices.len() > 1 || options.sweeps.is_empty();
        for point in &points {
            let words =
                is_named.then(|| name_of(choice, options)).into_iter().chain(point.words.clone());
            let label = Vec::from_iter(words).join(",");
            let is_taken = field.starters.iter().any(|it| it.entry.label == label);
            ensure!(!is_taken, "{} is in the race twice", label.escape_debug());
            field.add(&solver, choice, point, Entry { label, ..Entry::default() })?;
        }
    }
    if let Some(name) = unused.first() {
        anyhow::bail!(
            "--sweep: nothing shows that the solver uses {name}, so every value would tie. Read it \
             from the environment, or put {{{name}}} in the solver's commands"
        );
    }

    if let Some(baseline) = &plan.baseline {
        let solver = baseline.prepare(prepare)?;
        let mut label = baseline.called.clone();
        while field.starters.iter().any(|it| it.entry.label == label) {
            label += "'";
        }
        let entry = Entry { label, is_baseline: true, ..Entry::default() };
        let choice = baseline.solver.clone().unwrap_or_default();
        field.add(&solver, &choice, &Point::default(), entry)?;
        // It is stored first, so that `latest` is a candidate.
        field.starters.rotate_right(repeats);
    }
    if repeats > 1 && !field.starters.iter().any(|it| it.solver.takes_repeat()) {
        project.events.note(format!(
            "The solver's arguments and variables have no {{{REPEAT}}}, so its tries differ only if it reads a clock or draws a seed of its own."
        ));
    }
    let runs = field.starters.len();
    for (place, starter) in field.starters.iter_mut().enumerate() {
        starter.entry.place = place;
        starter.entry.runs = runs;
    }
    Ok(field.starters)
}

struct Field {
    starters: Vec<Starter>,
    repeats: usize,
}

impl Field {
    fn add(
        &mut self,
        solver: &Solver,
        choice: &SolverChoice,
        point: &Point,
        entry: Entry,
    ) -> Result<()> {
        let mut entrant = solver.variant(&point.variables)?;
        let timing = &mut entrant.launch.timing;
        timing.time_scale = point.time_scale.unwrap_or(timing.time_scale);
        for repeat in 0..self.repeats {
            let number = (self.repeats > 1).then(|| (REPEAT.to_string(), repeat.to_string()));
            self.starters.push(Starter {
                solver: entrant.variant(&Variables::from_iter(number))?,
                entry: Entry { repeat, repeats: self.repeats, ..entry.clone() },
                again: choice.again.clone(),
            });
        }
        Ok(())
    }
}

impl Solver {
    fn takes_repeat(&self) -> bool {
        let placeholder = format!("{{{REPEAT}}}");
        self.info.command.iter().chain(self.info.env.values()).any(|it| it.contains(&placeholder))
    }
}

/// Before the grid is made, since that may be vast.
fn check_size(
    options: &RunOptions,
    solvers: usize,
    has_baseline: bool,
    repeats: usize,
) -> Result<()> {
    let sizes = options.sweeps.iter().map(|sweep| sweep.values.len());
    let entrants = sizes.fold(solvers, usize::saturating_mul).saturating_add(has_baseline.into());
    ensure!(
        entrants <= MAX_ENTRANTS,
        "a race has at most {MAX_ENTRANTS} entrants, and this has {entrants}; `tester tune` searches a larger space"
    );
    ensure!(
        entrants * repeats <= MAX_RUNS,
        "entrants times repeats may be at most {MAX_RUNS}, and this is {entrants} times {repeats}"
    );
    Ok(())
}

/// What the user called a solver.
fn name_of(choice: &SolverChoice, options: &RunOptions) -> String {
    let typed = choice.name.as_ref().or(options.solver.again.as_ref());
    typed.or(options.solver.revision.as_ref()).map_or("current".into(), String::clone)
}
