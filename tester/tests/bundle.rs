//! `tester bundle` on a small package. `.ci/bundle` does the same for the real solver.

#[allow(dead_code)]
#[path = "run/folder.rs"]
mod folder;

use folder::Folder;

fn package() -> Folder {
    let folder = Folder::with_solver("");
    let manifest = |name: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    folder
        .write("Cargo.toml", manifest("app") + "[workspace]\n[dependencies]\nmy-lib.path = 'lib'");
    folder.write("src/main.rs", "mod part;\nfn main() { println!(\"{}\", part::text()); }");
    folder.write(
        "src/part.rs",
        "use my_lib::deep::text as inner;\npub fn text() -> String { inner() }",
    );
    folder.write("lib/Cargo.toml", manifest("my-lib"));
    folder.write(
        "lib/src/lib.rs",
        "//! Docs.\npub mod deep;\nconst COUNT: u8 = 2;\n#[cfg(test)]\nmod absent;",
    );
    let deep =
        "pub fn text() -> String { format!(\"{} {}\", crate::COUNT, include_str!(\"data\")) }";
    folder.write("lib/src/deep/mod.rs", deep);
    folder.write("lib/src/deep/data", "crate::\"quoted\"");
    folder
}

#[test]
fn modules_libraries_and_data_become_one_file_that_compiles_alone() {
    let folder = package();
    folder.run("tester bundle -o alone/one.rs").expect(0, "Wrote");
    folder.run("rustc -D warnings alone/one.rs").expect(0, "");
    assert_eq!(folder.run("./one").stdout, "2 crate::\"quoted\"\n");
}

#[test]
fn what_cannot_be_bundled_is_explained() {
    let folder = package();
    folder.run("tester bundle absent").expect(2, "no Rust package to bundle");
    folder.write("lib/src/deep/data", "x".repeat(600_000));
    folder.run("tester bundle").expect(2, "must stay under 512");
    folder.write("src/part.rs", "\nfn broken( -> {}\n");
    folder.run("tester bundle").expect(2, "part.rs: line 2");
}

#[test]
fn completions_offer_the_public_commands_only() {
    let script = package().run("tester completions bash").expect(0, "--stop-early").stdout;
    assert!(!script.contains("internal"));
}
