//! Which commands build and run the solver that was asked for.

use anyhow::{Result, ensure};
use treant_core::model::Variables;

use super::SolverChoice;
use super::revision::CommitTree;
use crate::config::{Config, FILE, SolverConfig};

/// Commands in which `{NAME}` stands for the value of a variable in `env`.
#[derive(Default)]
pub struct Recipe {
    pub name: Option<String>,
    pub build: Vec<Vec<String>>,
    pub run: Vec<String>,
    pub env: Variables,
}

impl Recipe {
    pub fn choose(
        today: &Config,
        checkout: Option<&CommitTree>,
        choice: &SolverChoice,
    ) -> Result<Self> {
        let name = choice.name.as_deref();
        let configured = match checkout {
            Some(checkout) => checkout.solver(name, today)?,
            None => today.solver_named(name)?.cloned(),
        };
        // A command of the user's own needs no build, except in a fresh checkout.
        let applies = |solver: &SolverConfig| {
            choice.command.is_empty() || choice.command == solver.run.0 || checkout.is_some()
        };
        let mut recipe = Self { name: choice.name.clone(), ..Self::default() };
        if let Some(solver) = configured.filter(applies) {
            recipe.build = solver.build.to_vec();
            recipe.run = solver.run.0;
            recipe.env = solver.env;
        }
        if !choice.command.is_empty() {
            recipe.run.clone_from(&choice.command);
        } else if recipe.run.is_empty() {
            ensure!(checkout.is_none(), "that revision has no {FILE} to name its solver");
            ensure!(today.solvers.is_empty(), "{FILE} has no [solver]; {}", today.solver_advice());
            recipe.run = vec![beside_the_tester()?];
        }
        recipe.env.extend(choice.env.clone());
        for name in today.tune.params.keys().filter(|&name| !recipe.env.contains_key(name)) {
            ensure!(
                !recipe.build.iter().flatten().chain(&recipe.run).any(|word| names(word, name)),
                "the solver's commands have {{{name}}}, which has no default; give it one under \
                 [solver.env] in {FILE}"
            );
        }
        Ok(recipe)
    }

    /// Whether the variable decides which program is run.
    pub fn builds_with(&self, name: &str) -> bool {
        self.build.iter().flatten().chain(&self.run[..1]).any(|word| names(word, name))
    }
}

fn beside_the_tester() -> Result<String> {
    let path = std::env::current_exe()?.with_file_name("solver");
    ensure!(
        path.is_file(),
        "no solver: no {FILE} here names one, and there is no {}; name one with `tester run -- CMD`",
        path.display()
    );
    Ok(path.to_string_lossy().into_owned())
}

fn names(word: &str, name: &str) -> bool {
    fill(word, &[(name.into(), String::new())].into()) != word
}

/// Puts each variable's value in place of its `{NAME}`. Other braces, and a shell's `${NAME}`, stay.
pub fn fill(word: &str, env: &Variables) -> String {
    let mut pieces = word.split('{');
    let mut before = pieces.next().unwrap_or_default();
    let mut filled = before.to_string();
    for piece in pieces {
        let known = piece.split_once('}').and_then(|(name, rest)| Some([env.get(name)?, rest]));
        filled.extend(known.filter(|_| !before.ends_with('$')).unwrap_or(["{", piece]));
        before = piece;
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_are_filled_and_only_once() {
        let env =
            [("A", "{B}"), ("B", "2")].map(|(name, value)| (name.into(), value.into())).into();
        assert_eq!(fill("-DX={A},{B}{B}", &env), "-DX={B},22");
        assert_eq!(fill("${B} {print} {{B}} {B", &env), "${B} {print} {2} {B");
    }
}
