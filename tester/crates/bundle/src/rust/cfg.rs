//! `cfg` conditions, as far as they are known before the judge compiles the file.

use std::collections::BTreeSet;

use proc_macro2::{Group, TokenStream, TokenTree};

use super::tokens::is_mark;

/// `condition` with each `feature = "name"` replaced by `all()`, which is true, or by `any()`.
pub fn settle(condition: TokenStream, features: &BTreeSet<String>) -> TokenStream {
    let tokens: Vec<TokenTree> = condition.into_iter().collect();
    let mut settled = TokenStream::new();
    let mut rest = &tokens[..];
    while let [first, after @ ..] = rest {
        rest = after;
        match (first, after) {
            (TokenTree::Ident(key), [equals, TokenTree::Literal(name), tail @ ..])
                if key == "feature" && is_mark(equals, '=') =>
            {
                let is_on = features.contains(name.to_string().trim_matches('"'));
                settled.extend(if is_on { "all()" } else { "any()" }.parse::<TokenStream>());
                rest = tail;
            }
            (TokenTree::Group(group), _) => {
                let inner = Group::new(group.delimiter(), settle(group.stream(), features));
                settled.extend([TokenTree::from(inner)]);
            }
            _ => settled.extend([first.clone()]),
        }
    }
    settled
}

/// The value of a settled condition, or `None` if it is the judge's to decide.
pub fn value(condition: &[TokenTree]) -> Option<bool> {
    match condition {
        [TokenTree::Ident(name)] if name == "test" || name == "doc" || name == "doctest" => {
            Some(false)
        }
        [TokenTree::Ident(name), TokenTree::Group(list)] => {
            let tokens: Vec<TokenTree> = list.stream().into_iter().collect();
            let parts = tokens.split(|token| is_mark(token, ',')).filter(|part| !part.is_empty());
            let values: Vec<Option<bool>> = parts.map(value).collect();
            let is_known = !values.contains(&None);
            match name.to_string().as_str() {
                "not" => values.first()?.map(|value| !value),
                "any" if values.contains(&Some(true)) => Some(true),
                "any" => is_known.then_some(false),
                "all" | "cfg" if values.contains(&Some(false)) => Some(false),
                "all" | "cfg" => is_known.then_some(true),
                _ => None,
            }
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_and_tests_are_known_and_the_rest_is_open() {
        for (condition, expected) in [
            (r#"cfg(feature = "on")"#, Some(true)),
            (r#"cfg(not(feature = "on"))"#, Some(false)),
            (r#"cfg(all(unix, feature = "off",))"#, Some(false)),
            (r#"cfg(any(unix, feature = "on"))"#, Some(true)),
            (r#"cfg(any(test, debug_assertions))"#, None),
            (r#"cfg(target_feature = "on")"#, None),
        ] {
            let settled = settle(condition.parse().unwrap(), &["on".to_string()].into());
            assert_eq!(value(&Vec::from_iter(settled)), expected, "{condition}");
        }
    }
}
