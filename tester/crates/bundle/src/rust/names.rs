//! Making a crate's paths and macros right for its place in the bundle.
//!
//! A library becomes a module of `crate::_bundled`. Each module of a crate imports that crate's
//! prelude, which stands in for its dependencies, so rustc still does the resolving. An exported
//! macro always lands at the root, so it gets a unique name there and its own in the library.

use anyhow::Result;
use proc_macro2::{Group, TokenTree};

use super::crates::ROOT;
use super::inline::FileInliner;
use super::tokens::{Attribute, ends_in_path, is_mark, is_separator, is_word, range};

const STD_MACROS: &str = "assert assert_eq assert_ne dbg debug_assert debug_assert_eq \
    debug_assert_ne eprint eprintln format matches panic print println todo unreachable vec \
    write writeln";

/// A prelude cannot offer a macro of such a name: rustc would not choose between it and `std`.
pub fn is_std_macro(name: &str) -> bool {
    STD_MACROS.split(' ').any(|known| known == name)
}

/// The name at the root of the bundle of a library's exported macro.
pub fn exported(module: &str, name: &str) -> String {
    format!("_{module}_{}", name.trim_start_matches("r#"))
}

impl FileInliner<'_> {
    pub fn define_macro(
        &mut self,
        name: &TokenTree,
        body: &Group,
        attributes: &[Attribute],
    ) -> Result<()> {
        let solver = self.solver.filter(|_| !self.scope.in_macro);
        let mut scope = self.scope.clone();
        scope.in_macro = true;
        let export = attributes.iter().find(|attribute| attribute.name == "macro_export");
        if let Some((export, solver)) = export.zip(solver) {
            let conditions = self.scope.conditions.clone() + &self.conditions(attributes);
            let unique = exported(&self.own.module, &name.to_string());
            self.source.replace(range(name), &unique);
            self.source.replace(export.range.clone(), "#[macro_export]");
            if is_std_macro(&name.to_string()) {
                let rule = format!("($($all:tt)*) => {{ crate::{unique}! {{ $($all)* }} }}");
                let forward = format!("{conditions}macro_rules! {name} {{ {rule} }}\n");
                let first = attributes.iter().find(|attribute| !self.source.is_comment(attribute));
                self.source.insert(first.unwrap_or(export).range.start, forward);
            }
            scope.has_local_inner_macros = export.body.len() > 1;
            scope.called_as = Some(name.to_string()).filter(|it| solver.found.calls.contains(it));
            self.found.macros.push((name.to_string(), conditions));
        }
        FileInliner { scope, ..self.inner() }.walk(&Vec::from_iter(body.stream()))
    }

    /// Rewrites the path or name that starts at `at`, if need be. Returns how many tokens that took.
    pub fn redirect(&mut self, tokens: &[TokenTree], at: usize, attributes: &[Attribute]) -> usize {
        let (before, token, after) = (&tokens[..at], &tokens[at], &tokens[at + 1..]);
        let TokenTree::Ident(ident) = token else { return 1 };
        let word = ident.to_string();
        let is_library = self.solver.is_some();
        let follows_mark = |mark| before.last().is_some_and(|last| is_mark(last, mark));
        let is_variable = follows_mark('$');
        let follows_separator = at >= 2 && is_separator(&tokens[at - 2..]);
        let is_import = before.last().is_some_and(|last| is_word(last, "use"));
        let own = self.own.path();
        let is_in_library = is_library && self.scope.called_as.is_none();
        let is_own_crate = is_in_library || is_library && is_variable;

        match (word.as_str(), after) {
            ("extern", [kind, ..]) if is_word(kind, "crate") => {
                return self.extern_crate(&tokens[at..], attributes);
            }
            ("crate", [next, ..])
                if is_own_crate && (is_separator(after) || is_word(next, "as")) =>
            {
                self.source.replace(range(token), own);
            }
            ("pub", [TokenTree::Group(reach), ..])
                if is_in_library && reach.stream().to_string() == "crate" =>
            {
                self.source.replace(range(&after[0]), format!("(in {own})"));
            }
            (_, [next, ..])
                if is_import && self.found.macros.iter().any(|(name, _)| *name == word) =>
            {
                let unique = exported(&self.own.module, &word);
                if is_mark(next, ';') {
                    self.source.replace(range(token), format!("crate::{unique} as {word}"));
                } else if is_word(next, "as") {
                    self.source.replace(range(token), format!("crate::{unique}"));
                }
            }
            // A keyword since the edition of 2024.
            ("gen", _) if self.own.edition < 2024 && !follows_mark('\'') => {
                self.source.replace(range(token), "r#gen");
            }
            (_, [bang, TokenTree::Group(_), ..]) if is_mark(bang, '!') && !is_variable => {
                let is_keyword = !ends_in_path(&tokens[..=at]);
                if self.scope.has_local_inner_macros && !follows_separator && !is_keyword {
                    self.source.insert(range(token).start, format!("${own}::"));
                }
                self.found.calls.insert(word.clone());
            }
            _ => {}
        }

        // The prelude serves other paths. In these it would clash with a crate of the judge's.
        if let Some(module) = self.own.libraries.get(&word).filter(|_| is_separator(after)) {
            let is_call = !follows_separator && after.get(3).is_some_and(|next| is_mark(next, '!'));
            let path = format!("crate::{ROOT}::{module}");
            if follows_separator && !ends_in_path(&tokens[..at - 2]) {
                self.source.replace(range(&tokens[at - 2]).start..range(token).end, path);
            } else if (is_import || is_call)
                && !is_variable
                && !self.scope.submodules.contains(&word)
            {
                self.source.replace(range(token), path);
            }
        }
        self.found.words.insert(word);
        1
    }

    fn extern_crate(&mut self, tokens: &[TokenTree], attributes: &[Attribute]) -> usize {
        let Some(end) = tokens.iter().position(|token| is_mark(token, ';')) else { return 2 };
        let (name, alias) = (tokens[2].to_string(), tokens[end - 1].to_string());
        let whole = range(&tokens[0]).start..range(&tokens[end]).end;
        let macro_use = attributes.iter().find(|attribute| attribute.name == "macro_use");
        let is_library = self.solver.is_some();
        let own = Some(&self.own.module).filter(|_| is_library && name == "self");
        if let Some(module) = own.or(self.own.libraries.get(&name)) {
            self.source.replace(whole, format!("use crate::{ROOT}::{module} as {alias};"));
            self.found.macro_sources.extend(macro_use.map(|_| module.clone()));
            if self.scope.depth == 0 && alias != name && alias != "_" {
                self.found.aliases.push((module.clone(), alias));
            }
        } else if is_library && self.scope.depth == 0 {
            // Only at the root does it bring in macros, and a name for every module.
            let attribute = macro_use.map_or("", |found| &self.source.text[found.range.clone()]);
            let conditions = self.conditions(attributes);
            let item = format!("{conditions}{attribute} extern crate {name} as _;");
            self.found.root_items.extend(macro_use.map(|_| item));
            if name == "alloc" {
                self.found.root_items.insert("extern crate alloc;".into());
            }
        } else {
            return end + 1;
        }
        if let Some(attribute) = macro_use {
            self.source.replace(attribute.range.clone(), "");
        }
        self.found.words.insert(name);
        end + 1
    }
}
