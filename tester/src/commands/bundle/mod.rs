//! Turning a Rust package and its path dependencies into the one file that a contest accepts.

mod crates;
mod inline;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use syn::parse_quote;

use super::{Exit, note, print};
use crate::util::files;

/// AtCoder's limit on a submission.
const MAX_KIB: usize = 512;

/// Write a Rust solver, with its modules, data and path dependencies, as one file to submit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tester bundle -o submission.rs && rustc -O submission.rs")]
pub struct Args {
    /// The solver's package [default: solver/ if there is one, else this folder]
    #[arg(value_name = "DIR")]
    package: Option<PathBuf>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    let usual = Path::new(if Path::new("solver/Cargo.toml").exists() { "solver" } else { "." });
    let source = bundle(args.package.as_deref().unwrap_or(usual))?;
    match args.output {
        Some(path) => {
            files::replace(&path, source.as_bytes())?;
            note(format!("Wrote {} ({} KiB).", path.display(), source.len().div_ceil(1024)));
        }
        None => print(source)?,
    }
    Ok(Exit::Success)
}

/// The source of the binary of the package in `folder`, with each library that it uses as a module.
fn bundle(folder: &Path) -> Result<String> {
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
