//! Small questions about Rust's tokens.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenTree};

pub fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// Whether `tokens` start with `::`.
pub fn is_separator(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(first), second, ..]
        if first.as_char() == ':' && first.spacing() == proc_macro2::Spacing::Joint && is_mark(second, ':'))
}

/// Whether a `::` after these tokens continues a path, and does not start one.
pub fn ends_in_path(tokens: &[TokenTree]) -> bool {
    match tokens {
        [.., first, last] if is_mark(last, '>') => !is_mark(first, '-') && !is_mark(first, '='),
        [.., last @ TokenTree::Ident(name)] => {
            ["self", "Self", "super", "crate"].iter().any(|word| name == word)
                || syn::parse2::<syn::Ident>(last.clone().into()).is_ok()
        }
        _ => false,
    }
}

/// Where a token is in its file.
pub fn range(token: &TokenTree) -> Range<usize> {
    token.span().byte_range()
}

/// `#[…]`, `#![…]` or a doc comment.
pub struct Attribute {
    pub is_inner: bool,
    pub name: String,
    /// What is between the brackets.
    pub body: Vec<TokenTree>,
    pub range: Range<usize>,
}

impl Attribute {
    /// The attribute that `tokens` start with.
    pub fn at(tokens: &[TokenTree]) -> Option<Self> {
        let hash = tokens.first().filter(|token| is_mark(token, '#'))?;
        let is_inner = is_mark(tokens.get(1)?, '!');
        let TokenTree::Group(group) = tokens.get(1 + usize::from(is_inner))? else { return None };
        let body: Vec<TokenTree> = group.stream().into_iter().collect();
        let name = body.first()?.to_string();
        let range = range(hash).start..group.span().byte_range().end;
        (group.delimiter() == Delimiter::Bracket).then_some(Self { is_inner, name, body, range })
    }

    /// The attributes that `tokens` start with, if inner ones are wanted or else outer ones.
    pub fn all_at(mut tokens: &[TokenTree], inner: bool) -> Vec<Self> {
        let mut all = Vec::new();
        while let Some(attribute) = Self::at(tokens).filter(|found| found.is_inner == inner) {
            tokens = &tokens[attribute.token_count()..];
            all.push(attribute);
        }
        all
    }

    pub fn token_count(&self) -> usize {
        2 + usize::from(self.is_inner)
    }
}
