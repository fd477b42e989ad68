//! One crate as one syntax tree, with its paths made right for its place in the bundle.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use syn::{Attribute, Item, parse_quote};

use crate::util::files;

const MAX_FILE_MIB: u64 = 4;
/// Deeper nesting can only come from a module that includes itself.
const MAX_DEPTH: usize = 32;

/// The crate rooted at `root`, without its tests and doc comments. `name` is the module that it
/// will become, and `libraries` are all such modules.
pub fn whole_crate(root: &Path, name: Option<&str>, libraries: &[&str]) -> Result<syn::File> {
    Inliner { name, libraries }.file(root, files::folder_of(root), 0)
}

struct Inliner<'a> {
    name: Option<&'a str>,
    libraries: &'a [&'a str],
}

impl Inliner<'_> {
    /// Reads `path`, whose submodules lie in `folder`.
    fn file(&self, path: &Path, folder: &Path, depth: usize) -> Result<syn::File> {
        ensure!(depth < MAX_DEPTH, "{}: modules nest more than {MAX_DEPTH} deep", path.display());
        let located = |error: syn::Error| {
            anyhow!("{}: line {}: {error}", path.display(), error.span().start().line)
        };
        let tokens = syn::parse_str(&files::read_text(path, MAX_FILE_MIB)?).map_err(located)?;
        let mut file: syn::File = syn::parse2(self.rewrite(tokens, path)?).map_err(located)?;
        self.fill_modules(&mut file.items, folder, depth)
            .with_context(|| path.display().to_string())?;
        Ok(file)
    }

    fn fill_modules(&self, items: &mut Vec<Item>, folder: &Path, depth: usize) -> Result<()> {
        let for_tests: Attribute = parse_quote!(#[cfg(test)]);
        items
            .retain(|item| !matches!(item, Item::Mod(module) if module.attrs.contains(&for_tests)));
        for item in items {
            let Item::Mod(module) = item else { continue };
            let has_path = module.attrs.iter().any(|attribute| attribute.path().is_ident("path"));
            ensure!(!has_path, "module `{}` has a #[path], which cannot be bundled", module.ident);
            let own_folder = folder.join(module.ident.to_string().trim_start_matches("r#"));
            if let Some((_, items)) = &mut module.content {
                self.fill_modules(items, &own_folder, depth + 1)?;
                continue;
            }
            let path = Some(own_folder.join("mod.rs")).filter(|path| path.exists());
            let file = self.file(
                &path.unwrap_or(own_folder.with_extension("rs")),
                &own_folder,
                depth + 1,
            )?;
            module.attrs.extend(file.attrs);
            (module.content, module.semi) = (Some((Default::default(), file.items)), None);
        }
        Ok(())
    }

    /// Works on tokens, not syntax, so that paths inside macros are reached too.
    fn rewrite(&self, tokens: TokenStream, source: &Path) -> Result<TokenStream> {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let is = |token: &TokenTree, mark| matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark);
        let is_separator = |pair: Option<&[TokenTree]>| {
            pair.is_some_and(|pair| pair.iter().all(|token| is(token, ':')))
        };
        let (mut out, mut rest) = (Vec::<TokenTree>::new(), &tokens[..]);
        while let [first, after @ ..] = rest {
            rest = after;
            match (first, after) {
                (
                    _,
                    [TokenTree::Group(attribute), tail @ ..]
                    | [TokenTree::Punct(_), TokenTree::Group(attribute), tail @ ..],
                ) if is(first, '#') && attribute.stream().to_string().starts_with("doc =") => {
                    rest = tail
                }
                (TokenTree::Ident(name), [bang, TokenTree::Group(argument), tail @ ..])
                    if is(bang, '!') && (name == "include_str" || name == "include_bytes") =>
                {
                    out.push(included(argument, name == "include_str", source)?.into());
                    rest = tail;
                }
                (TokenTree::Ident(name), _)
                    if is_separator(after.get(..2))
                        && !is_separator(out.last_chunk::<2>().map(|pair| &pair[..])) =>
                {
                    let start = match self.name {
                        Some(own) if name == "crate" => format!("crate::{own}"),
                        _ if self.libraries.iter().any(|library| name == library) => {
                            format!("crate::{name}")
                        }
                        _ => name.to_string(),
                    };
                    out.extend(syn::parse_str::<TokenStream>(&start)?);
                }
                (TokenTree::Group(group), _) => {
                    out.push(
                        Group::new(group.delimiter(), self.rewrite(group.stream(), source)?).into(),
                    );
                }
                _ => out.push(first.clone()),
            }
        }
        Ok(out.into_iter().collect())
    }
}

/// The content of the file that an `include_str!` or `include_bytes!` in `source` names.
fn included(argument: &Group, is_text: bool, source: &Path) -> Result<Literal> {
    let line = argument.span().start().line;
    let name = syn::parse2::<syn::LitStr>(argument.stream()).ok();
    let name = name.with_context(|| {
        format!(
            "{}: line {line}: an included file needs a plain string for its name",
            source.display()
        )
    })?;
    let path = files::folder_of(source).join(name.value());
    let bytes = files::read(&path, MAX_FILE_MIB)?;
    if !is_text {
        return Ok(Literal::byte_string(&bytes));
    }
    Ok(Literal::string(&String::from_utf8(bytes).with_context(|| path.display().to_string())?))
}
