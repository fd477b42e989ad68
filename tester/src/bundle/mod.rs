//! Turning a Rust package and its path dependencies into the one file that a contest accepts.

mod crates;
mod inline;

use std::path::Path;

use anyhow::{Result, ensure};
use syn::parse_quote;

/// AtCoder's limit on a submission.
const MAX_KIB: usize = 512;

/// The source of the binary of the package in `folder`, with each library that it uses as a module.
pub fn bundle(folder: &Path) -> Result<String> {
    let crates::Crates { main, libraries } = crates::of_package(folder)?;
    let names: Vec<&str> = libraries.keys().map(String::as_str).collect();
    let mut file = inline::whole_crate(&main, None, &names)?;
    // A library has parts that this binary does not use.
    file.attrs.insert(0, parse_quote!(#![allow(dead_code, unused_imports)]));
    for (name, root) in &libraries {
        let items = inline::whole_crate(root, Some(name), &names)?.items;
        let name: syn::Ident = syn::parse_str(name)?;
        file.items.push(parse_quote!(pub mod #name { #(#items)* }));
    }
    let text = prettyplease::unparse(&file);
    let size = text.len().div_ceil(1024);
    ensure!(
        size < MAX_KIB,
        "the bundle takes {size} KiB, and a submission must stay under {MAX_KIB}"
    );
    Ok(text)
}
