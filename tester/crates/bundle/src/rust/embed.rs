//! Macros that read the author's machine while compiling: `include!`, `env!` and their kin.

use anyhow::{Context, Result};
use proc_macro2::{Literal, TokenTree};
use treant_process::files;

use super::inline::FileInliner;
use super::tokens::{is_mark, is_separator, is_word, range};
use crate::source::MAX_FILE_MIB;

impl FileInliner<'_> {
    /// If such a call starts at `at`, puts its value in its place and says so.
    pub fn embed(&mut self, tokens: &[TokenTree], at: usize) -> Result<bool> {
        let [name @ TokenTree::Ident(_), bang, TokenTree::Group(group), after @ ..] = &tokens[at..]
        else {
            return Ok(false);
        };
        if !is_mark(bang, '!') {
            return Ok(false);
        }
        let has_prefix = at >= 3 && is_separator(&tokens[at - 2..]);
        let start = if has_prefix { at - 3 } else { at };
        if has_prefix && !is_word(&tokens[start], "std") && !is_word(&tokens[start], "core") {
            return Ok(false);
        }
        let mut call = range(&tokens[start]).start..group.span().byte_range().end;
        let argument = || self.constant(&Vec::from_iter(group.stream()));
        let location = self.source.place_of(name);
        let file = || {
            let name = argument().with_context(|| {
                format!("{location}: an included file needs a plain string for its name")
            });
            name.map(|name| files::folder_of(&self.source.path).join(name))
        };
        let setting = argument().filter(|_| is_word(name, "env") || is_word(name, "option_env"));
        let value = match name.to_string().as_str() {
            "env" => match self.constant(&tokens[at..at + 3]) {
                Some(value) => Literal::string(&value).to_string(),
                None => return Ok(false),
            },
            "option_env" => match argument().and_then(|name| self.own.settings.get(&name)) {
                Some(value) => format!("::core::option::Option::Some({})", Literal::string(value)),
                None => return Ok(false),
            },
            "include_str" | "include_bytes" => {
                let path = file()?;
                let bytes = files::read(&path, MAX_FILE_MIB).context(location)?;
                self.found.files.push(path.clone());
                if is_word(name, "include_bytes") {
                    Literal::byte_string(&bytes).to_string()
                } else {
                    let text = String::from_utf8(bytes).context(path.display().to_string())?;
                    Literal::string(&text).to_string()
                }
            }
            "include" => {
                let path = file()?;
                let mut inner = self.inner();
                inner.scope.depth += 1;
                let (mut included, tokens) = inner.read(&path, false).context(location)?;
                FileInliner { source: &mut included, ..inner }.walk(&tokens)?;
                let text = included.finish();
                if syn::parse2::<syn::File>(tokens.into_iter().collect()).is_err() {
                    format!("({text}\n)")
                } else {
                    if let Some(end) = after.first().filter(|next| is_mark(next, ';')) {
                        call.end = range(end).end;
                    }
                    text + "\n"
                }
            }
            _ => return Ok(false),
        };
        self.found.settings.extend(setting);
        self.source.replace(call, value);
        Ok(true)
    }

    /// The value of a string, of cargo's `env!`, or of a `concat!` of those.
    fn constant(&self, tokens: &[TokenTree]) -> Option<String> {
        match tokens {
            [rest @ .., last] if is_mark(last, ',') => self.constant(rest),
            [text] => Some(syn::parse2::<syn::LitStr>(text.clone().into()).ok()?.value()),
            [name, _, TokenTree::Group(group)] => {
                let arguments = Vec::from_iter(group.stream());
                let parts = arguments.split(|token| is_mark(token, ','));
                let mut parts =
                    parts.filter(|part| !part.is_empty()).map(|part| self.constant(part));
                match name.to_string().as_str() {
                    "concat" => parts.collect(),
                    "env" => {
                        let name = parts.next()??;
                        self.own.variables.get(&*name).or(self.own.settings.get(&name)).cloned()
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
