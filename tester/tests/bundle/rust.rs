//! Rust solvers.

use super::{Folder, folder_of};

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2021'\n{rest}\n")
}

fn package() -> Folder {
    let deep =
        "pub fn text() -> String { format!(\"{} {}\", crate::COUNT, include_str!(\"data\")) }";
    let lib = "//! Docs.\npub mod deep;\nconst COUNT: u8 = 2;\n#[cfg(test)]\nmod absent;";
    folder_of(&[
        ("Cargo.toml", &manifest("app", "[workspace]\n[dependencies]\nmy-lib.path = 'lib'")),
        ("src/main.rs", "mod part;\nfn main() { println!(\"{}\", part::text()); }"),
        ("src/part.rs", "use my_lib::deep::text as inner;\npub fn text() -> String { inner() }"),
        ("lib/Cargo.toml", &manifest("my-lib", "")),
        ("lib/src/lib.rs", lib),
        ("lib/src/deep/mod.rs", deep),
        ("lib/src/deep/data", "crate::\"quoted\""),
    ])
}

/// What the bundle prints, built with no cargo and in the judge's edition.
fn output(folder: &Folder, flags: &str) -> String {
    folder.bundle(&format!("--no-check {flags} -o alone/one.rs")).expect_stderr(0, "Wrote");
    folder.run("rustc --edition 2024 alone/one.rs -o alone/one").exits(0);
    folder.run("alone/one").stdout
}

/// Cargo's own build is the oracle.
fn assert_as_cargo_builds(folder: &Folder, flags: &str, expected: &str) {
    assert_eq!(folder.run(&format!("cargo run -q {flags}")).exits(0).stdout, expected);
    assert_eq!(output(folder, flags), expected);
}

#[test]
fn modules_libraries_and_data_become_one_file_that_compiles_alone() {
    let folder = package();
    folder.bundle("-o alone/one.rs").expect_stderr(0, "Wrote");
    folder.run("rustc -D warnings alone/one.rs").exits(0);
    assert_eq!(folder.run("./one").stdout, "2 crate::\"quoted\"\n");
}

#[test]
fn what_cannot_be_bundled_is_explained() {
    let folder = package();
    folder.bundle("absent").expect_stderr(2, "no Rust package to bundle");
    folder.write("lib/src/deep/data", "x".repeat(600_000));
    folder.bundle("").expect_stderr(2, "must stay under 512");
    folder.write("src/part.rs", "\nfn broken( -> {}\n");
    folder.bundle("").expect_stderr(2, "part.rs: line 2");
    folder.write("src/part.rs", "pub fn text() -> u8 { absent::ONE }");
    folder.bundle("").expect_stderr(2, "does not compile alone").expect_stderr(2, "absent");
}

#[test]
fn each_crate_keeps_its_own_features() {
    let app = "[workspace]\nmembers = ['other']\n\
        [features]\ndefault = ['fast']\nfast = ['base/wide']\nlocal = ['dep:extra']\n\
        [dependencies]\nbase.path = 'base'\nextra = { path = 'extra', optional = true }\n\
        [dev-dependencies]\nbase = { path = 'base', features = ['fast'] }";
    let main = r#"#[cfg(feature = "local")] use extra::NAME;
        #[cfg(not(feature = "local"))] const NAME: &str = "judge";
        #[cfg(all(unix, feature = "absent"))] mod absent;
        #[cfg_attr(feature = "fast", derive(Debug))] struct Fast;
        fn main() {
            #[cfg(feature = "fast")] print!("{:?} ", Fast);
            print!("{NAME} {:?} {}", base::ON, base::callers_fast!());
        }"#;
    let base = r#"pub const ON: [bool; 2] = [cfg!(feature = "fast"), cfg!(feature = "wide")];
        #[macro_export] macro_rules! callers_fast { () => { cfg!(feature = "fast") } }"#;
    let other = "[dependencies]\nbase = { path = '../base', features = ['fast'] }";
    let folder = folder_of(&[
        ("Cargo.toml", &manifest("app", app)),
        ("src/main.rs", main),
        ("base/Cargo.toml", &manifest("base", "[features]\nfast = []\nwide = []")),
        ("base/src/lib.rs", base),
        ("extra/Cargo.toml", &manifest("extra", "")),
        ("extra/src/lib.rs", "pub const NAME: &str = \"local\";"),
        ("other/Cargo.toml", &manifest("other", other)),
        ("other/src/lib.rs", ""),
    ]);
    assert_as_cargo_builds(&folder, "", "Fast judge [false, true] true");
    assert_as_cargo_builds(&folder, "--no-default-features -F local", "local [false, false] false");
    let config = "[solver]\nbuild = 'cargo build --features local'\nrun = 'target/app'";
    folder.write("tester.toml", config);
    assert_eq!(output(&folder, ""), "Fast local [false, true] true");
    folder.bundle("--no-check").expect_stderr(0, "features of the build (--features=local)");
    assert_eq!(output(&folder, "--features ''"), "Fast judge [false, true] true");
}

#[test]
fn exported_macros_and_paths_mean_what_they_meant() {
    let app =
        "[workspace]\n[dependencies]\none.path = 'one'\nops = { path = 'two', package = 'two' }";
    let main = r#"#[macro_use] extern crate ops as second;
        use one::{eprintln, twice, *};
        use std::{ops::Neg};
        mod inner { pub fn get() -> i32 { ::ops::twice!(1) + second::gen() + nested!() } }
        mod shadow { mod one { pub const V: i32 = 5; } use one::V; pub const W: i32 = V; }
        mod hidden { pub const SECRET: i32 = 6; }
        use hidden::*;
        fn main() {
            eprintln!();
            print!("{:?}", [twice!(2), inner::get().neg(), shadow::W, SECRET, one::a::own(), one::of_caller!()]);
        }"#;
    let one = r#"#![deny(missing_docs)] //! Docs.
        #![allow(missing_docs)]
        pub(crate) const SECRET: i32 = 0;
        pub const TWO: i32 = 2;
        #[macro_use] mod macros {
            #[cfg(unix)] #[macro_export] macro_rules! twice { ($x:expr) => { $crate::TWO * $x } }
            #[cfg(not(unix))] #[macro_export] macro_rules! twice { ($x:expr) => { 0 } }
            #[macro_export] macro_rules! eprintln { () => { print!("own ") } }
            #[macro_export] macro_rules! of_caller { () => { crate::hidden::SECRET } }
            pub use twice;
        }
        pub mod a { use crate::twice; pub fn own() -> i32 { eprintln!(); twice!(4) + crate::twice!(crate::SECRET) } }"#;
    let two = "#[macro_export] macro_rules! twice { ($x:expr) => { 20 * $x } }
        #[macro_export(local_inner_macros)] macro_rules! nested { () => { twice!(10) } }
        pub fn gen() -> i32 { twice!(100) }";
    let folder = folder_of(&[
        ("Cargo.toml", &manifest("app", app)),
        ("src/main.rs", main),
        ("one/Cargo.toml", &manifest("one", "")),
        ("one/src/lib.rs", one),
        ("two/Cargo.toml", &manifest("two", "")),
        ("two/src/lib.rs", two),
    ]);
    assert_as_cargo_builds(&folder, "", "own own [4, -2220, 5, 6, 8, 6]");
}

#[test]
fn a_binary_is_chosen_by_flag_by_file_or_by_the_project() {
    let folder = folder_of(&[
        ("Cargo.toml", &manifest("app", "[workspace]")),
        ("src/lib.rs", "pub const NAME: &str = env!(\"CARGO_PKG_NAME\");"),
        ("src/bin/a.rs", "fn main() { print!(\"a of {}\", app::NAME) }"),
        ("src/bin/b.rs", "fn main() { print!(\"b\") }"),
    ]);
    folder.bundle("").expect_stderr(2, "has the binaries a, b; name one with --bin");
    folder.bundle("--bin c").expect_stderr(2, "no binary `c`; it has a, b");
    assert_eq!(output(&folder, "src/bin/a.rs"), "a of app");
    folder.write("tester.toml", "[solver]\nbuild = 'cargo build -r'\nrun = 'target/release/b'");
    folder.bundle("--no-check").expect(0, "print!(\"b\")");
    folder.bundle("--no-check --bin a").expect(0, "a of");
}

#[test]
fn a_loose_file_takes_its_modules_and_keeps_its_credits() {
    let main = "\u{feff}// Copyright 2020 someone\r\n// and the second line\r\n#![allow(unsafe_code)]\r\n\
        // a note to myself\r\n#[path = \"../lib/tree.rs\"]\r\nmod tree;\r\ninclude!(\"items.rs\");\r\n\
        /// Plain docs\r\nfn main() { print!(\"{} // kept\", tree::leaf::N * include!(\"sum.rs\") + ITEM) }";
    let folder = folder_of(&[
        ("a/main.rs", main),
        ("a/items.rs", "const ITEM: u8 = 1; // last"),
        ("a/sum.rs", "1 + 2"),
        ("lib/tree.rs", "//! From https://example.org/tree\npub mod leaf; // ライセンス: CC0"),
        (
            "lib/leaf.rs",
            "/** SPDX-License-Identifier: MIT */\n#[test] fn gone() {}\npub const N: u8 = 4;",
        ),
    ]);
    assert_eq!(output(&folder, "a/main.rs"), "13 // kept");
    let text = folder.read("alone/one.rs");
    for credit in ["Copyright 2020", "second line", "https://example.org/tree", "CC0", "SPDX"] {
        assert!(text.contains(credit), "no {credit} in {text}");
    }
    assert!(!["myself", "Plain docs", "gone"].iter().any(|word| text.contains(word)), "{text}");
}

#[test]
fn what_the_judge_would_build_otherwise_is_pointed_out() {
    let lib = r#"#[macro_export] macro_rules! on { () => { cfg!(feature = "on") } } pub const ON: bool = on!();"#;
    let app = "[workspace]\n[dependencies]\nlib = { path = 'lib', features = ['on'] }";
    let folder = folder_of(&[
        ("Cargo.toml", &manifest("app", app)),
        ("build.rs", "fn main() {}"),
        ("src/main.rs", "fn main() { lib::on!(); }"),
        ("lib/Cargo.toml", &manifest("lib", "[features]\non = []")),
        ("lib/src/lib.rs", lib),
    ]);
    let ran = folder.bundle("--no-check");
    ran.expect_stderr(0, "app has a build script").expect_stderr(0, "`on!` tests a feature");

    let folder = folder_of(&[("a.rs", "extern \"C\" { fn abs(n: i32) -> i32; }\nfn main() {}")]);
    folder.bundle("a.rs").expect_stderr(2, "extern blocks must be unsafe");
}

#[test]
fn a_crate_that_the_judge_lacks_is_named() {
    let sources = "[source.crates-io]\nreplace-with = 'own'\n[source.own]\ndirectory = 'crates'";
    let folder = folder_of(&[
        (".cargo/config.toml", sources),
        ("Cargo.toml", &manifest("app", "[workspace]\n[dependencies]\nrayon = '1'")),
        ("src/main.rs", "fn main() { rayon::join() }"),
        ("crates/rayon/Cargo.toml", &manifest("rayon", "version = '1.0.0'")),
        ("crates/rayon/src/lib.rs", "pub fn join() {}"),
        ("crates/rayon/.cargo-checksum.json", r#"{"files":{}}"#),
    ]);
    folder.bundle("").expect_stderr(2, "the judge has no crate rayon");
}
