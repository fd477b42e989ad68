//! Putting a C++ solver's local headers in place of the lines that include them.
//!
//! Conditions are left for the judge's compiler to decide. So a header is left out only where an
//! earlier copy is sure to have been read: one under the same conditions, or under fewer.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use treant_core::text::printable;
use treant_harness::events::Events;

use super::directives::{self, Directive, Outline};
use super::headers::{HeaderOrigin, IncludePath};
use crate::{MAX_KIB, read_source};

/// Deeper nesting can only come from a header with no guard that includes itself.
const MAX_DEPTH: usize = 200;

/// What makes two inclusions the same one.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Once {
    Guard(String),
    Pragma(PathBuf),
}

#[derive(Default)]
pub struct HeaderInliner {
    pub search: IncludePath,
    events: Events,
    pub text: String,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// The branches that enclose the current line, each with a number of its own.
    branches: Vec<usize>,
    next_branch: usize,
    /// The branches that enclose each copy of a header.
    copies: HashMap<Once, Vec<Vec<usize>>>,
}

impl HeaderInliner {
    pub fn new(search: IncludePath, events: &Events) -> Self {
        Self { search, events: events.clone(), ..Self::default() }
    }

    /// Adds the file at `path`, which is `depth` inclusions away from a source file.
    pub fn add(&mut self, path: &Path, depth: usize) -> Result<()> {
        ensure!(depth < MAX_DEPTH, "{} includes itself, and has no guard", path.display());
        let text = read_source(path)?;
        let outline = directives::outline(&text);
        let real = path.canonicalize().with_context(|| path.display().to_string())?;
        let number = self.files.iter().position(|known| *known == real).unwrap_or_else(|| {
            self.files.push(real.clone());
            self.files.len() - 1
        });
        let once = match outline.guard {
            Some(guard) => Some(Once::Guard(guard.into())),
            None => outline.directives.iter().any(is_pragma_once).then_some(Once::Pragma(real)),
        };
        let mut needs_guard = false;
        if let Some(once) = once {
            let copies = self.copies.entry(once).or_default();
            if copies.iter().any(|copy| self.branches.starts_with(copy)) {
                return Ok(());
            }
            copies.push(self.branches.clone());
            let may_repeat = copies.len() > 1 || !self.branches.is_empty();
            needs_guard = may_repeat && outline.guard.is_none();
        }

        if needs_guard {
            self.text += &format!("#ifndef BUNDLED_{number}\n#define BUNDLED_{number}\n");
        }
        self.copy(path, &outline, depth)?;
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        if needs_guard {
            self.text += "#endif\n";
        }
        ensure!(
            self.text.len() < 8 * (MAX_KIB << 10),
            "the bundle passes {} KiB at {}, and a submission must stay under {MAX_KIB}",
            8 * MAX_KIB,
            path.display()
        );
        Ok(())
    }

    fn copy(&mut self, path: &Path, outline: &Outline<'_>, depth: usize) -> Result<()> {
        let text = outline.text;
        let outer = self.branches.len();
        let mut awaits_guard = outline.guard.is_some();
        let mut copied = 0;
        for directive in &outline.directives {
            match directive.name {
                "if" | "ifndef" if awaits_guard => awaits_guard = false,
                "if" | "ifdef" | "ifndef" => self.open_branch(),
                "elif" | "elifdef" | "elifndef" | "else" if self.branches.len() > outer => {
                    self.branches.pop();
                    self.open_branch();
                }
                "endif" if self.branches.len() > outer => _ = self.branches.pop(),
                "undef" => _ = self.copies.remove(&Once::Guard(directive.word().into())),
                "pragma" if is_pragma_once(directive) => {
                    self.text += &text[copied..directive.range.start];
                    self.text += directive.rest["once".len()..].trim_start();
                    copied = directive.range.end;
                }
                "include" => {
                    self.text += &text[copied..directive.range.start];
                    copied = directive.range.start;
                    if self.include(path, directive, depth)? {
                        copied = directive.range.end;
                    }
                }
                _ => {}
            }
        }
        self.text += &text[copied..];
        self.branches.truncate(outer);
        Ok(())
    }

    /// Writes what replaces an `#include`. Says whether anything does.
    fn include(&mut self, path: &Path, directive: &Directive<'_>, depth: usize) -> Result<bool> {
        let is_quoted = directive.rest.starts_with('"');
        let Some(rest) = directive.rest.strip_prefix(['"', '<']) else { return Ok(false) };
        let Some((name, comment)) = rest.split_once(['"', '>']) else { return Ok(false) };
        match self.search.find(name, is_quoted.then_some(path)) {
            HeaderOrigin::Local(header) => {
                self.text += comment.trim_start();
                if !comment.trim().is_empty() {
                    self.text.push('\n');
                }
                self.add(&header, depth + 1)?;
            }
            HeaderOrigin::Judges(name) => self.text += &format!("#include <{name}>{comment}"),
            HeaderOrigin::Unknown => {
                if is_quoted && self.branches.is_empty() && name.contains('.') {
                    let line = directive.before.matches('\n').count() + 1;
                    self.events.warn(format!(
                        "{}: line {line}: `{}` was not found, and is left to the judge; -I adds a folder",
                        path.display(),
                        printable(name)
                    ));
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn open_branch(&mut self) {
        self.branches.push(self.next_branch);
        self.next_branch += 1;
    }
}

fn is_pragma_once(directive: &Directive<'_>) -> bool {
    directive.name == "pragma" && directive.word() == "once"
}
