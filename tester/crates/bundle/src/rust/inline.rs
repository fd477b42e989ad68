//! One crate as one text: its modules and included files in place, and no code that is turned off.
//!
//! The walk is over tokens and not syntax, so that it reaches what macros hold too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use proc_macro2::{Delimiter, Group, TokenTree};
use treant_process::files;

use super::cfg;
use super::crates::Crate;
use super::file::RustFile;
use super::tokens::{Attribute, is_mark, is_word, range};

/// Deeper nesting can only come from a file that includes itself.
const MAX_DEPTH: usize = 32;

/// What the walk learns of a crate.
#[derive(Default)]
pub struct CrateFacts {
    pub files: Vec<PathBuf>,
    /// The variables whose values were put in place of an `env!` or an `option_env!`.
    pub settings: BTreeSet<String>,
    /// Every identifier.
    pub words: BTreeSet<String>,
    /// Its exported macros, each with the `#[cfg]`s that enclose it.
    pub macros: Vec<(String, String)>,
    /// The macros that it calls.
    pub calls: BTreeSet<String>,
    /// Its macros that test a feature on which it and the solver disagree.
    pub two_faced: BTreeSet<String>,
    /// Each `extern crate` that names a bundled crate: its module, and the name given.
    pub aliases: Vec<(String, String)>,
    /// The modules of the crates that it takes with `#[macro_use]`.
    pub macro_sources: Vec<String>,
    /// Attributes and items that only the root of the bundle may hold.
    pub root_attributes: BTreeSet<String>,
    pub root_items: BTreeSet<String>,
}

/// Where in a crate the walk is.
#[derive(Clone, Default)]
pub struct Scope {
    /// Where submodules' files are, and where a `#[path]` starts.
    folder: PathBuf,
    path_base: PathBuf,
    pub depth: usize,
    /// The `#[cfg]`s of the enclosing modules.
    pub conditions: String,
    /// The names of the module's submodules, which hide crates.
    pub submodules: BTreeSet<String>,
    pub in_macro: bool,
    /// The enclosing exported macro, if the solver calls it. Its `crate` and its features are then
    /// the solver's.
    pub called_as: Option<String>,
    pub has_local_inner_macros: bool,
}

/// A crate as text.
pub struct InlinedCrate<'a> {
    pub of: &'a Crate,
    pub text: String,
    pub found: CrateFacts,
}

/// The walk over one scope of one file.
pub struct FileInliner<'a> {
    pub own: &'a Crate,
    /// The solver, if `own` is a library.
    pub solver: Option<&'a InlinedCrate<'a>>,
    pub found: &'a mut CrateFacts,
    pub source: &'a mut RustFile,
    pub scope: Scope,
}

pub fn inline<'a>(own: &'a Crate, solver: Option<&InlinedCrate<'_>>) -> Result<InlinedCrate<'a>> {
    let mut found = CrateFacts::default();
    let scope = Scope { folder: files::folder_of(&own.root).into(), ..Scope::default() };
    let source = &mut RustFile::default();
    let inliner = FileInliner { own, solver, found: &mut found, source, scope };
    Ok(InlinedCrate { of: own, text: inliner.module_file(&own.root)?, found })
}

impl FileInliner<'_> {
    /// The walk over a part of this file, whose scope starts as this one.
    pub fn inner(&mut self) -> FileInliner<'_> {
        FileInliner { found: self.found, source: self.source, scope: self.scope.clone(), ..*self }
    }

    fn module_file(mut self, path: &Path) -> Result<String> {
        let (mut source, tokens) = self.read(path, true)?;
        self.scope.path_base = files::folder_of(path).into();
        let end = source.text.len();
        FileInliner { source: &mut source, ..self }.module(&tokens, end)?;
        Ok(source.finish())
    }

    pub fn read(&mut self, path: &Path, is_module: bool) -> Result<(RustFile, Vec<TokenTree>)> {
        let shown = path.display();
        ensure!(self.scope.depth < MAX_DEPTH, "{shown}: files nest over {MAX_DEPTH} deep");
        self.found.files.push(path.into());
        RustFile::read(path, is_module)
    }

    /// Walks the content of a module, which ends at `end`.
    fn module(mut self, tokens: &[TokenTree], end: usize) -> Result<()> {
        let declared = tokens.windows(2).filter(|pair| is_word(&pair[0], "mod"));
        self.scope.submodules = declared.map(|pair| pair[1].to_string()).collect();
        if self.own.needs_prelude() {
            self.source.insert(end, format!("\nuse {}::*;\n", self.own.prelude()));
        }
        if self.scope.depth == 0 && self.solver.is_some() {
            for Attribute { name, range, .. } in Attribute::all_at(tokens, true) {
                if ["feature", "recursion_limit"].contains(&name.as_str()) {
                    self.found.root_attributes.insert(self.source.text[range.clone()].into());
                }
                if !["allow", "cfg", "doc"].contains(&name.as_str()) {
                    self.source.replace(range, "");
                }
            }
        }
        self.walk(tokens)
    }

    pub fn walk(&mut self, tokens: &[TokenTree]) -> Result<()> {
        let mut attributes = Vec::new();
        let mut at = 0;
        while at < tokens.len() {
            if let Some(attribute) = Attribute::at(&tokens[at..]) {
                if let Some(end) = self.drop_if_off(&tokens[at..]) {
                    at += tokens[at..].iter().take_while(|token| range(token).end <= end).count();
                    continue;
                }
                at += attribute.token_count();
                if attribute.name != "doc" {
                    self.walk(&attribute.body)?;
                } else if !self.source.is_comment(&attribute) && !self.scope.in_macro {
                    self.source.replace(attribute.range.clone(), "");
                }
                attributes.extend(Some(attribute).filter(|attribute| !attribute.is_inner));
                continue;
            }
            let is_visibility = is_word(&tokens[at], "pub")
                || (at > 0
                    && is_word(&tokens[at - 1], "pub")
                    && matches!(tokens[at], TokenTree::Group(_)));
            at += self.step(tokens, at, &attributes)?;
            if !is_visibility {
                attributes.clear();
            }
        }
        Ok(())
    }

    /// Deals with the token at `at`. Returns how many tokens that took.
    fn step(&mut self, tokens: &[TokenTree], at: usize, attributes: &[Attribute]) -> Result<usize> {
        use TokenTree::{Group, Ident};
        match &tokens[at..] {
            [Ident(word), name @ Ident(_), body, ..] if word == "mod" => {
                self.redirect(tokens, at + 1, &[]);
                self.submodule(name, body, attributes)?;
                Ok(3)
            }
            [Ident(word), bang, name @ Ident(_), Group(body), ..]
                if word == "macro_rules" && is_mark(bang, '!') =>
            {
                self.define_macro(name, body, attributes)?;
                Ok(4)
            }
            [Ident(word), Group(condition), ..] if word == "cfg" || word == "cfg_attr" => {
                self.settle(condition);
                Ok(1)
            }
            [Ident(word), bang, Group(condition), ..] if word == "cfg" && is_mark(bang, '!') => {
                self.settle(condition);
                Ok(3)
            }
            [Group(group), ..] => {
                self.walk(&Vec::from_iter(group.stream()))?;
                Ok(1)
            }
            _ if self.embed(tokens, at)? => Ok(3),
            _ => Ok(self.redirect(tokens, at, attributes)),
        }
    }

    /// Removes the item that `tokens` start with, if it is a test or is turned off. Returns its end.
    fn drop_if_off(&mut self, tokens: &[TokenTree]) -> Option<usize> {
        let end = self.source.item_end(range(&tokens[0]).start)?;
        let attributes = Attribute::all_at(tokens, false);
        let is_off = |attribute: &Attribute| {
            let settled = cfg::settle(attribute.body.iter().cloned().collect(), &self.own.features);
            attribute.name == "test"
                || (attribute.name == "cfg" && cfg::value(&Vec::from_iter(settled)) == Some(false))
        };
        let first = attributes.iter().find(|attribute| !self.source.is_comment(attribute))?;
        attributes.iter().any(is_off).then(|| self.source.replace(first.range.start..end, ""))?;
        Some(end)
    }

    fn settle(&mut self, condition: &Group) {
        let mut settled = cfg::settle(condition.stream(), &self.own.features).to_string();
        if let Some((name, solver)) = self.scope.called_as.as_ref().zip(self.solver) {
            let solvers = cfg::settle(condition.stream(), &solver.of.features).to_string();
            if solvers != settled {
                self.found.two_faced.insert(name.clone());
            }
            settled = solvers;
        }
        if settled != condition.stream().to_string() {
            self.source.replace(condition.span().byte_range(), format!("({settled})"));
        }
    }

    /// The `#[cfg]`s among `attributes`, settled.
    pub fn conditions(&self, attributes: &[Attribute]) -> String {
        let mut conditions = String::new();
        for attribute in attributes.iter().filter(|attribute| attribute.name == "cfg") {
            let body = attribute.body.iter().cloned().collect();
            conditions += &format!("#[{}] ", cfg::settle(body, &self.own.features));
        }
        conditions
    }

    fn submodule(
        &mut self,
        name: &TokenTree,
        body: &TokenTree,
        attributes: &[Attribute],
    ) -> Result<()> {
        let mut given = None;
        if let Some(attribute) = attributes.iter().find(|attribute| attribute.name == "path") {
            let path = syn::parse2::<syn::LitStr>(attribute.body.iter().skip(2).cloned().collect());
            let path = path.context(self.source.place_of(name))?;
            given = Some(self.scope.path_base.join(path.value()));
            self.source.replace(attribute.range.clone(), "");
        }
        let mut inner = self.inner();
        inner.scope.depth += 1;
        inner.scope.conditions += &inner.conditions(attributes);
        let folder = inner.scope.folder.join(name.to_string().trim_start_matches("r#"));
        if let TokenTree::Group(group) = body
            && group.delimiter() == Delimiter::Brace
        {
            inner.scope.folder = given.unwrap_or(folder);
            inner.scope.path_base = inner.scope.folder.clone();
            inner.module(&Vec::from_iter(group.stream()), range(body).end - 1)?;
        } else if is_mark(body, ';') {
            let nested = Some(folder.join("mod.rs")).filter(|path| path.exists());
            let usual = nested.unwrap_or(folder.with_extension("rs"));
            inner.scope.folder = given.as_deref().map_or(&*folder, files::folder_of).into();
            let text = inner.module_file(&given.unwrap_or(usual));
            let text = text.with_context(|| self.source.place_of(name))?;
            self.source.replace(range(body), format!(" {{\n{}\n}}", text.trim()));
        }
        Ok(())
    }
}
