//! What a solver, a judge or a generator is: its command, its variables and the files that it reads.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Variables;
use crate::hash::short_hash;

/// A file as it was when it was read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Content {
    /// The first 16 hex digits of its SHA-256.
    pub hash: String,
    pub size: u64,
    pub mode: u32,
}

/// One thing that is learnt of a program. Paths start from the project's root, and may leave it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Command(String),
    Recipe(String),
    Program(String, Content),
    BuiltFrom(String, Content),
    Read(String, Content),
    Absent(String),
    /// A file that it writes is not its input, even if it has read it before.
    Written(String),
    Variable(String, String),
    Unwatched,
}

/// All that is known of a program. It grows as the program meets more cases.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Identity {
    /// A hash of its words, its settings and the compiled programs that it names. `None` if nothing
    /// is known of it.
    pub command: Option<String>,
    /// A hash of the settings that build and run it, if it is known to have been made by them.
    pub recipe: Option<String>,
    /// The files that `command` stands for.
    pub programs: BTreeMap<String, Content>,
    /// What its build read.
    pub built_from: BTreeMap<String, Content>,
    /// What it read, or with `None` looked for in vain.
    pub files: BTreeMap<String, Option<Content>>,
    pub written: BTreeSet<String>,
    /// The hashes of the values that it takes from the shell, by name.
    pub variables: Variables,
    /// The values themselves, which only the history has.
    pub values: Variables,
    /// Whether `files` holds all of the project, for want of knowing better.
    pub is_unwatched: bool,
}

/// The first thing in which two programs differ.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Mismatch {
    #[error("its program or its settings")]
    Command,
    #[error("the variable {}", .0.escape_debug())]
    Variable(String),
    #[error("{}", .0.escape_debug())]
    File(String),
}

impl Identity {
    /// A folder that it has listed holds this name as absent.
    pub const NOTHING_ELSE: &str = "*";

    /// Whether its listing of a folder would have shown it this file, of which it knows nothing.
    pub fn would_have_seen(&self, path: &str) -> bool {
        path.rsplit_once('/').is_some_and(|(folder, name)| {
            self.files.contains_key(&format!("{folder}/{}", Self::NOTHING_ELSE))
                && !name.starts_with('.')
                && !self.files.contains_key(path)
                && !self.written.contains(path)
        })
    }

    /// A program of which only the fingerprint is known.
    pub fn of_fingerprint(fingerprint: Option<&str>) -> Self {
        Self { command: fingerprint.map(String::from), ..Self::default() }
    }

    pub fn learn(&mut self, fact: Fact) {
        match fact {
            Fact::Command(hash) => self.command = Some(hash),
            Fact::Recipe(hash) => self.recipe = Some(hash),
            Fact::Program(path, content) => _ = self.programs.insert(path, content),
            Fact::BuiltFrom(path, content) => _ = self.built_from.insert(path, content),
            Fact::Read(path, _) | Fact::Absent(path) if self.written.contains(&path) => {}
            Fact::Read(path, content) => _ = self.files.insert(path, Some(content)),
            Fact::Absent(path) => _ = self.files.insert(path, None),
            Fact::Written(path) => {
                self.files.remove(&path);
                self.written.insert(path);
            }
            Fact::Variable(name, value) => {
                self.variables.insert(name.clone(), short_hash(value.as_bytes()));
                self.values.insert(name, value);
            }
            Fact::Unwatched => self.is_unwatched = true,
        }
    }

    /// Takes in what another part of the same run has learnt.
    pub fn join(&mut self, other: Self) {
        if self.command.is_none() {
            *self = other;
            return;
        }
        self.files.extend(other.files);
        other.written.into_iter().for_each(|path| self.learn(Fact::Written(path)));
        self.is_unwatched |= other.is_unwatched;
    }

    /// The files that it read.
    pub fn read(&self) -> impl Iterator<Item = (&String, &Content)> {
        self.files.iter().filter_map(|(path, content)| Some((path, content.as_ref()?)))
    }

    /// What its build read, and then what it read itself.
    pub fn inputs(&self) -> impl Iterator<Item = (&String, &Content)> {
        self.built_from.iter().chain(self.read())
    }

    /// Equal fingerprints mean one program. Unequal ones may still be one, on other seeds.
    pub fn fingerprint(&self) -> Option<String> {
        let mut parts = vec![self.command.as_deref()?];
        parts.extend(self.variables.iter().flat_map(|(name, hash)| ["$", name, hash]));
        parts.extend(self.read().flat_map(|(path, content)| [&**path, &content.hash]));
        let joined = parts.join("\0");
        Some(if parts.len() == 1 { joined } else { short_hash(joined.as_bytes()) })
    }

    /// `None` if either is unknown, or nothing that is known of both tells them apart.
    pub fn mismatch(&self, other: &Self) -> Option<Mismatch> {
        let (command, other_command) = self.command.as_ref().zip(other.command.as_ref())?;
        if self.is_same(other) && command != other_command {
            return None;
        }
        let are_unwatched = self.is_unwatched && other.is_unwatched;
        let differs = |&(path, own): &(&String, &Option<Content>)| match other.files.get(path) {
            Some(theirs) => hash_of(theirs) != hash_of(own),
            None => are_unwatched && !other.written.contains(path),
        };
        let is_new = |&path: &&String| {
            are_unwatched && !self.files.contains_key(path) && !self.written.contains(path)
        };
        let unseen = [(self, other), (other, self)].into_iter().find_map(|(one, other)| {
            other.read().map(|(path, _)| path).find(|path| one.would_have_seen(path))
        });
        let changed = self.files.iter().find(differs).map(|(path, _)| path).or(unseen);
        let mut names = self.variables.keys().chain(other.variables.keys());
        if command != other_command {
            Some(self.edited_source(other).cloned().map_or(Mismatch::Command, Mismatch::File))
        } else if let Some(path) = changed.or_else(|| other.files.keys().find(is_new)) {
            Some(Mismatch::File(path.clone()))
        } else {
            let name = names.find(|&name| self.variables.get(name) != other.variables.get(name));
            name.cloned().map(Mismatch::Variable)
        }
    }

    /// Whether some file that both have read differs, other than what a build has made.
    pub fn has_read_otherwise(&self, other: &Self) -> bool {
        let is_made = |it: &Option<Content>| {
            !self.built_from.is_empty() && it.as_ref().is_some_and(|it| it.mode & 0o111 != 0)
        };
        let mut read = self.files.iter().filter(|(_, it)| !is_made(it));
        read.any(|(path, own)| {
            other.files.get(path).is_some_and(|it| !is_made(it) && hash_of(it) != hash_of(own))
        }) || self.edited_source(other).is_some()
    }

    /// The first file that both builds read, and that differs.
    fn edited_source(&self, other: &Self) -> Option<&String> {
        let differs = |path, hash| other.built_from.get(path).is_some_and(|it| &it.hash != hash);
        self.built_from.iter().find(|&(path, own)| differs(path, &own.hash)).map(|(path, _)| path)
    }

    /// Whether the two are known to be one, and read the same files.
    pub fn is_same(&self, other: &Self) -> bool {
        self.fingerprint().zip(other.fingerprint()).is_some_and(|(a, b)| a == b)
    }
}

fn hash_of(content: &Option<Content>) -> Option<&str> {
    content.as_ref().map(|content| &*content.hash)
}

impl FromIterator<Fact> for Identity {
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        let mut identity = Self::default();
        for fact in facts {
            identity.learn(fact);
        }
        identity
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solver(facts: &[Fact]) -> Identity {
        [Fact::Command("c".into())].iter().chain(facts).cloned().collect()
    }

    fn read(path: &str, hash: &str) -> Fact {
        Fact::Read(path.into(), Content { hash: hash.into(), ..Content::default() })
    }

    #[test]
    fn other_files_on_other_seeds_are_one_solver_until_a_shared_one_differs() {
        let even = solver(&[read("even", "1"), read("both", "1")]);
        assert_eq!(even.mismatch(&solver(&[read("odd", "2"), read("both", "1")])), None);
        for other in [read("both", "2"), Fact::Absent("both".into())] {
            assert_eq!(even.mismatch(&solver(&[other])), Some(Mismatch::File("both".into())));
        }
        let with_lever = solver(&[Fact::Variable("LEVER".into(), "1".into())]);
        assert_eq!(even.mismatch(&with_lever), Some(Mismatch::Variable("LEVER".into())));
    }

    #[test]
    fn a_file_that_it_writes_is_no_part_of_it() {
        let logging = solver(&[read("log", "1"), Fact::Written("log".into()), read("log", "2")]);
        assert!(logging.is_same(&solver(&[])));
    }

    #[test]
    fn any_new_file_changes_a_solver_that_is_not_watched() {
        let [old, new] = [&[Fact::Unwatched][..], &[Fact::Unwatched, read("new", "1")]].map(solver);
        assert_eq!(old.mismatch(&new), Some(Mismatch::File("new".into())));
        assert_eq!(new.mismatch(&old), Some(Mismatch::File("new".into())));
    }
}
