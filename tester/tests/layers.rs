//! Keeps the tester's layers, as `docs/architecture.md` gives them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

/// A module imports only from the rows before its own.
const LAYERS: &[&[&str]] = &[
    &["util"],
    &["model"],
    &["process", "config"],
    &["store"],
    &["analysis", "inputs"],
    &["problem", "solver"],
    &["engine"],
    &["output"],
    &["commands"],
    &["cli"],
    &["lib", "main"],
];

/// Names that only some folders may use, outside their tests.
const RESERVED: &[(&[&str], &[&str])] = &[
    (&["clap", "clap_complete"], &["commands", "cli.rs"]),
    (&["println", "eprintln", "eprint", "indicatif"], &["commands", "output"]),
    (&["libc", "rustix", "signal_hook", "process_group"], &["process"]),
    (
        &["treant_tools"],
        &["problem/ahc054", "commands/judge.rs", "commands/score.rs", "commands/target.rs"],
    ),
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

/// The words and signs of some source, without its comments, strings and unit tests.
fn words(source: &str) -> Vec<String> {
    fn flatten(tokens: TokenStream, words: &mut Vec<String>) {
        for token in tokens {
            match token {
                TokenTree::Group(_) if words.ends_with(&["mod".into(), "tests".into()]) => {}
                TokenTree::Group(group) => {
                    words.push("{".into());
                    flatten(group.stream(), words);
                    words.push("}".into());
                }
                TokenTree::Literal(_) => {}
                token => words.push(token.to_string()),
            }
        }
    }
    let mut words = Vec::new();
    flatten(source.parse().unwrap(), &mut words);
    words.retain(|word| word != ":");
    words
}

/// The top-level modules that `words` name, from a module `depth` steps below the root.
fn imports(words: &[String], depth: usize) -> BTreeSet<&str> {
    let mut found = BTreeSet::new();
    for start in 0..words.len() {
        let is_all_super = |steps: &[String]| steps.iter().all(|word| word == "super");
        let rest = match &words[start..] {
            [first, rest @ ..] if first == "crate" => rest,
            rest if depth > 0 && rest.get(..depth).is_some_and(is_all_super) => &rest[depth..],
            _ => continue,
        };
        let mut nesting = 0;
        for (place, word) in rest.iter().enumerate() {
            match &**word {
                "{" => nesting += 1,
                "}" => nesting -= 1,
                name if place == 0 || nesting == 1 && ["{", ","].contains(&&*rest[place - 1]) => {
                    found.insert(name);
                }
                _ => {}
            }
            if nesting <= 0 {
                break;
            }
        }
    }
    found
}

/// What is wrong with the file at `path`, which starts from `src/`.
fn breaches(path: &Path, source: &str) -> Vec<String> {
    let module = path.with_extension("");
    let steps = Vec::from_iter(module.iter().filter(|&step| step != "mod"));
    let own = steps[0].to_str().unwrap();
    let own_layer = layer(own).unwrap_or_else(|| panic!("`{own}` is in no layer"));
    let words = words(source);
    let mut breaches = Vec::new();
    for other in imports(&words, steps.len()) {
        if other != own && layer(other).is_some_and(|layer| layer >= own_layer) {
            breaches.push(format!("{} imports {other}", path.display()));
        }
    }
    for (names, homes) in RESERVED {
        let used = names.iter().find(|&name| words.iter().any(|word| word == name));
        if let Some(name) = used.filter(|_| !homes.iter().any(|home| path.starts_with(home))) {
            breaches.push(format!("{} uses {name}", path.display()));
        }
    }
    breaches
}

fn sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push(path);
        }
    }
}

#[test]
fn no_import_points_upward() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut paths = Vec::new();
    sources(&root, &mut paths);
    assert!(paths.len() > 100);
    let mut found = Vec::new();
    for path in paths {
        let source = fs::read_to_string(&path).unwrap();
        found.extend(breaches(path.strip_prefix(&root).unwrap(), &source));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn every_way_of_writing_an_upward_import_is_found() {
    for (path, source, expected) in [
        ("store/a.rs", "use crate::output::note;", "imports output"),
        ("store/a.rs", "use crate::{model::Run, engine::{self, Work}};", "imports engine"),
        ("store/a.rs", "fn f() { g(crate::cli::main()) }", "imports cli"),
        ("store/a.rs", "use super::super::analysis;", "imports analysis"),
        ("config/mod.rs", "use super::process::Launch;", "imports process"),
        ("model/a.rs", "#[derive(clap::Args)] struct A;", "uses clap"),
        ("engine/a.rs", "fn f() { eprintln!(\"a\") }", "uses eprintln"),
    ] {
        assert_eq!(breaches(path.as_ref(), source), [format!("{path} {expected}")]);
    }
    let allowed = "use crate::{model::{Run, cli}, util}; use super::output; // crate::cli";
    assert_eq!(breaches("store/a.rs".as_ref(), allowed), [""; 0]);
}
