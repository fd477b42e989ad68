//! One Rust file, edited as text so that its layout and its credits stay as the author wrote them.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use proc_macro2::{TokenStream, TokenTree};
use syn::spanned::Spanned;

use super::tokens::{self, Attribute};
use crate::source::{CREDIT, read_source};

#[derive(Default)]
pub struct RustFile {
    pub path: PathBuf,
    pub text: String,
    /// Where each item of a module ends, by where it starts.
    item_ends: HashMap<usize, usize>,
    edits: Vec<(Range<usize>, String)>,
}

impl RustFile {
    /// Reads a file. It is a module, or else whatever an `include!` may hold.
    pub fn read(path: &Path, is_module: bool) -> Result<(Self, Vec<TokenTree>)> {
        let text = read_source(path)?;
        let located = |error: syn::Error| {
            anyhow!("{}: line {}: {error}", path.display(), error.span().start().line)
        };
        let stream: TokenStream = syn::parse_str(&text).map_err(located)?;
        let mut source = Self { path: path.into(), text, ..Self::default() };
        match syn::parse2::<syn::File>(stream.clone()) {
            Ok(file) => source.note_items(&file.items),
            Err(error) if is_module => return Err(located(error)),
            Err(_) => {}
        }
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        source.drop_comments(&tokens, 0..source.text.len());
        Ok((source, tokens))
    }

    /// The file and line of `token`, for a message.
    pub fn place_of(&self, token: &TokenTree) -> String {
        format!("{}: line {}", self.path.display(), token.span().start().line)
    }

    pub fn item_end(&self, start: usize) -> Option<usize> {
        self.item_ends.get(&start).copied()
    }

    pub fn is_comment(&self, attribute: &Attribute) -> bool {
        self.text[attribute.range.start..].starts_with('/')
    }

    /// An edit inside a range that another one replaces has no effect.
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.edits.push((range, text.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    pub fn finish(mut self) -> String {
        self.edits.sort_by_key(|(range, _)| (range.start, !range.is_empty(), !range.end));
        let mut edited = String::new();
        let mut copied = 0;
        for (range, text) in &self.edits {
            if range.start >= copied {
                edited += &self.text[copied..range.start];
                edited += text;
                copied = range.end;
            }
        }
        edited + &self.text[copied..]
    }

    fn note_items(&mut self, items: &[syn::Item]) {
        for item in items {
            let range = item.span().byte_range();
            self.item_ends.insert(range.start, range.end);
            if let syn::Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) = item {
                self.note_items(items);
            }
        }
    }

    /// Clears the gaps between `tokens`, which fill the range `within`.
    fn drop_comments(&mut self, mut tokens: &[TokenTree], within: Range<usize>) {
        let mut gap_start = within.start;
        let mut docs = Vec::new();
        while let [first, after @ ..] = tokens {
            if let Some(doc) = Attribute::at(tokens).filter(|found| self.is_comment(found)) {
                docs.push(doc.range.start);
                tokens = &tokens[doc.token_count()..];
                continue;
            }
            let range = tokens::range(first);
            self.clear_gap(gap_start..range.start.max(gap_start), &std::mem::take(&mut docs));
            if let TokenTree::Group(group) = first {
                self.drop_comments(&Vec::from_iter(group.stream()), range.start + 1..range.end - 1);
            }
            gap_start = range.end;
            tokens = after;
        }
        self.clear_gap(gap_start..within.end, &docs);
    }

    /// A licence runs over many lines, so a gap with a credit in it stays whole.
    fn clear_gap(&mut self, gap: Range<usize>, docs: &[usize]) {
        let text = &self.text[gap.clone()];
        if CREDIT.is_match(text) {
            // As plain comments they are allowed anywhere.
            for &start in docs {
                self.replace(start + 2..start + 3, " ");
            }
        } else if text.contains('/') {
            let space = &text[text.trim_end().len()..];
            let space = match space.rsplit_once('\n') {
                Some((_, indent)) if text.contains("\n\n") => format!("\n\n{indent}"),
                Some((_, indent)) => format!("\n{indent}"),
                None => " ".into(),
            };
            self.replace(gap, space);
        }
    }
}
