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

pub struct CrateInliner<'a> {
    pub own: &'a Crate,
    /// The solver's crate and what was found in it, if `own` is a library.
    pub solver: Option<(&'a Crate, &'a CrateFacts)>,
    pub found: CrateFacts,
}

impl CrateInliner<'_> {
    pub fn whole_crate(&mut self) -> Result<String> {
        let folder = files::folder_of(&self.own.root).to_path_buf();
        self.module_file(&self.own.root, Scope { folder, ..Scope::default() })
    }

    fn module_file(&mut self, path: &Path, scope: Scope) -> Result<String> {
        let (mut source, tokens) = self.read(path, true, &scope)?;
        let scope = Scope { path_base: files::folder_of(path).into(), ..scope };
        let end = source.text.len();
        self.module(&mut source, &tokens, end, scope)?;
        Ok(source.finish())
    }

    pub fn read(
        &mut self,
        path: &Path,
        is_module: bool,
        scope: &Scope,
    ) -> Result<(RustFile, Vec<TokenTree>)> {
        ensure!(scope.depth < MAX_DEPTH, "{}: files nest over {MAX_DEPTH} deep", path.display());
        self.found.files.push(path.into());
        RustFile::read(path, is_module)
    }

    /// Walks the content of a module, which ends at `end`.
    fn module(
        &mut self,
        source: &mut RustFile,
        tokens: &[TokenTree],
        end: usize,
        mut scope: Scope,
    ) -> Result<()> {
        let declared = tokens.windows(2).filter(|pair| is_word(&pair[0], "mod"));
        scope.submodules = declared.map(|pair| pair[1].to_string()).collect();
        if self.own.needs_prelude() {
            source.insert(end, format!("\nuse {}::*;\n", self.own.prelude()));
        }
        if scope.depth == 0 && self.solver.is_some() {
            for attribute in Attribute::all_at(tokens, true) {
                if ["feature", "recursion_limit"].contains(&attribute.name.as_str()) {
                    self.found.root_attributes.insert(source.text[attribute.range.clone()].into());
                }
                if !["allow", "cfg", "doc"].contains(&attribute.name.as_str()) {
                    source.replace(attribute.range, "");
                }
            }
        }
        self.walk(source, tokens, &scope)
    }

    pub fn walk(
        &mut self,
        source: &mut RustFile,
        tokens: &[TokenTree],
        scope: &Scope,
    ) -> Result<()> {
        let mut attributes = Vec::new();
        let mut at = 0;
        while at < tokens.len() {
            if let Some(attribute) = Attribute::at(&tokens[at..]) {
                if let Some(end) = self.drop_if_off(source, &tokens[at..]) {
                    at += tokens[at..].iter().take_while(|token| range(token).end <= end).count();
                    continue;
                }
                at += attribute.token_count();
                if attribute.name != "doc" {
                    self.walk(source, &attribute.body, scope)?;
                } else if !source.is_comment(&attribute) && !scope.in_macro {
                    source.replace(attribute.range.clone(), "");
                }
                attributes.extend(Some(attribute).filter(|attribute| !attribute.is_inner));
                continue;
            }
            let is_visibility = is_word(&tokens[at], "pub")
                || (at > 0
                    && is_word(&tokens[at - 1], "pub")
                    && matches!(tokens[at], TokenTree::Group(_)));
            at += self.step(source, tokens, at, &attributes, scope)?;
            if !is_visibility {
                attributes.clear();
            }
        }
        Ok(())
    }

    /// Deals with the token at `at`. Returns how many tokens that took.
    fn step(
        &mut self,
        source: &mut RustFile,
        tokens: &[TokenTree],
        at: usize,
        attributes: &[Attribute],
        scope: &Scope,
    ) -> Result<usize> {
        use TokenTree::{Group, Ident};
        match &tokens[at..] {
            [Ident(word), name @ Ident(_), body, ..] if word == "mod" => {
                self.redirect(source, tokens, at + 1, &[], scope);
                self.submodule(source, name, body, attributes, scope)?;
                Ok(3)
            }
            [Ident(word), bang, name @ Ident(_), Group(body), ..]
                if word == "macro_rules" && is_mark(bang, '!') =>
            {
                self.define_macro(source, name, body, attributes, scope)?;
                Ok(4)
            }
            [Ident(word), Group(condition), ..] if word == "cfg" || word == "cfg_attr" => {
                self.settle(source, condition, scope);
                Ok(1)
            }
            [Ident(word), bang, Group(condition), ..] if word == "cfg" && is_mark(bang, '!') => {
                self.settle(source, condition, scope);
                Ok(3)
            }
            [Group(group), ..] => {
                self.walk(source, &Vec::from_iter(group.stream()), scope)?;
                Ok(1)
            }
            _ if self.embed(source, tokens, at, scope)? => Ok(3),
            _ => Ok(self.redirect(source, tokens, at, attributes, scope)),
        }
    }

    /// Removes the item that `tokens` start with, if it is a test or is turned off. Returns its end.
    fn drop_if_off(&self, source: &mut RustFile, tokens: &[TokenTree]) -> Option<usize> {
        let end = source.item_end(range(&tokens[0]).start)?;
        let attributes = Attribute::all_at(tokens, false);
        let is_off = |attribute: &Attribute| {
            let settled = cfg::settle(attribute.body.iter().cloned().collect(), &self.own.features);
            attribute.name == "test"
                || (attribute.name == "cfg" && cfg::value(&Vec::from_iter(settled)) == Some(false))
        };
        let first = attributes.iter().find(|attribute| !source.is_comment(attribute))?;
        attributes.iter().any(is_off).then(|| source.replace(first.range.start..end, ""))?;
        Some(end)
    }

    fn settle(&mut self, source: &mut RustFile, condition: &Group, scope: &Scope) {
        let mut settled = cfg::settle(condition.stream(), &self.own.features).to_string();
        if let Some((name, (solver, _))) = scope.called_as.as_ref().zip(self.solver) {
            let solvers = cfg::settle(condition.stream(), &solver.features).to_string();
            if solvers != settled {
                self.found.two_faced.insert(name.clone());
            }
            settled = solvers;
        }
        if settled != condition.stream().to_string() {
            source.replace(condition.span().byte_range(), format!("({settled})"));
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
        source: &mut RustFile,
        name: &TokenTree,
        body: &TokenTree,
        attributes: &[Attribute],
        outer: &Scope,
    ) -> Result<()> {
        let mut scope = outer.clone();
        scope.depth += 1;
        scope.conditions += &self.conditions(attributes);
        scope.folder.push(name.to_string().trim_start_matches("r#"));
        let mut given = None;
        if let Some(attribute) = attributes.iter().find(|attribute| attribute.name == "path") {
            let path = syn::parse2::<syn::LitStr>(attribute.body.iter().skip(2).cloned().collect());
            given = Some(outer.path_base.join(path.context(source.place_of(name))?.value()));
            source.replace(attribute.range.clone(), "");
        }
        match body {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                scope.folder = given.unwrap_or(scope.folder);
                scope.path_base = scope.folder.clone();
                self.module(source, &Vec::from_iter(group.stream()), range(body).end - 1, scope)
            }
            _ if is_mark(body, ';') => {
                let nested = Some(scope.folder.join("mod.rs")).filter(|path| path.exists());
                let usual = nested.unwrap_or(scope.folder.with_extension("rs"));
                if let Some(path) = &given {
                    scope.folder = files::folder_of(path).into();
                }
                let text = self.module_file(&given.unwrap_or(usual), scope);
                let text = text.with_context(|| source.place_of(name))?;
                source.replace(range(body), format!(" {{\n{}\n}}", text.trim()));
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
