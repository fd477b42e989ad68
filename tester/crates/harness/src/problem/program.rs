//! A contest's judge or generator, known by its command and by what it is seen to read.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use treant_core::model::{Fact, Identity, Role, SharedText};
use treant_process::{Launch, watch};

use crate::inputs::{Inputs, Place, Places, Suspects, View, normal, variables};
use crate::store::source::{content_of, is_compiled};

pub struct Program {
    /// A hash of its words, its settings and the files that it names.
    pub command: String,
    pub view: Arc<View>,
}

impl Program {
    /// `launch` is `None` if it cannot be found. Nothing in the `foreign` folders is part of it.
    pub fn new(
        role: Role,
        command: String,
        launch: Option<&Launch>,
        root: &Path,
        foreign: &[&Path],
    ) -> Result<Self> {
        let inputs = Arc::new(Inputs::new(role, Places::new(root, foreign)?, None));
        let mut view = View::new(inputs.clone(), Suspects::Modules);
        let words = launch
            .iter()
            .flat_map(|it| [&*it.program].into_iter().chain(it.args.iter().map(Path::new)));
        for path in words.filter(|word| word.is_absolute() && word.is_file()).map(normal) {
            let places = &inputs.places;
            if places.of(&path) != Place::Foreign || places.is_users_program(&path) {
                let key = places.key(&path);
                inputs.pin(&key, &path, true)?;
                view.named.insert(key);
            }
        }
        if !watch::is_available() {
            view.assume_unwatched()?;
        }
        Ok(Self { command, view: view.into() })
    }

    pub fn identity(&self) -> Identity {
        self.facts(&mut 0).into_iter().collect()
    }

    /// Whether it is the program that `earlier` was, going by the files as they are now.
    pub fn is(&self, earlier: &Identity) -> bool {
        let mut today = self.identity();
        for key in earlier.files.keys() {
            today.files.insert(key.clone(), content_of(&self.view.physical(key)).ok());
        }
        // Those that only its modules name are not known until it runs.
        for name in earlier.variables.keys() {
            let value = variables::of_shell().get(name);
            value.into_iter().for_each(|it| today.learn(Fact::Variable(name.clone(), it.clone())));
        }
        earlier.mismatch(&today).is_none()
    }

    /// Whether all that its command names is compiled, so that it imports no modules.
    pub fn is_compiled(&self) -> bool {
        self.view.named.iter().all(|key| is_compiled(&self.view.physical(key)))
    }

    /// What has been learnt since the first `known` facts, which moves past them.
    pub fn facts(&self, known: &mut usize) -> Vec<Fact> {
        let mut facts = Vec::from_iter((*known == 0).then(|| Fact::Command(self.command.clone())));
        facts.extend(self.view.inputs.facts_since(known.saturating_sub(1)));
        *known += facts.len();
        facts.retain(|fact| self.is_news(fact));
        facts
    }

    /// Its fingerprint on a case on which it `used` these files, unless that is just its command's.
    pub fn fingerprint_on(&self, used: &[Fact]) -> Option<SharedText> {
        let read = used.iter().filter(|it| matches!(it, Fact::Read(..)) && self.is_news(it));
        let variables = self.view.inputs.variables().into_iter();
        let mut facts = vec![Fact::Command(self.command.clone())];
        facts.extend(read.cloned().chain(variables.map(|(name, it)| Fact::Variable(name, it))));
        (facts.len() > 1).then(|| Identity::from_iter(facts).fingerprint())?.map(SharedText::from)
    }

    /// The command stands for the files that it names. What is absent for the tools that start it
    /// differs from one machine to the next.
    fn is_news(&self, fact: &Fact) -> bool {
        match fact {
            Fact::Read(key, _) => !self.view.named.contains(key),
            Fact::Absent(key) => !key.starts_with("../"),
            _ => true,
        }
    }
}
