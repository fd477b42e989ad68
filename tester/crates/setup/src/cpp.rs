//! What a C++ solver's build needs beyond its main file: its other parts, and ac-library.

use std::path::{Path, PathBuf};

use treant_harness::language::{CPP, Invocation, cpp};

use super::paths::{self, words};
use super::survey::{self, Survey, pattern};

/// Where `git clone` puts ac-library.
pub const ACL_CLONE: &str = "ac-library";
const ACL_FOLDERS: [&str; 7] =
    ["", ACL_CLONE, "ac-library-master", "lib", "lib/ac-library", "library/ac-library", "include"];

pub fn build(source: &Path, survey: &Survey) -> Vec<String> {
    let mut build = cpp::build(&cpp::compiler(), &paths::word(source));
    build.extend(other_parts(source).iter().map(|path| paths::word(path)));
    if Path::new("include").is_dir() {
        build.extend(words(["-I", "include"]));
    }
    add_acl(&mut build, survey);
    build
}

/// `source` and the local files that it includes, however indirectly.
pub fn included(source: &Path) -> Vec<PathBuf> {
    let include = pattern(r#"(?m)^\s*#\s*include\s*"([^"]+)""#);
    let mut files = vec![source.to_path_buf()];
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        for found in include.captures_iter(&survey::text(&file)) {
            let folders = [paths::folder(&file), "include".into()];
            let places = folders.map(|folder| paths::tidy(&folder.join(&found[1])));
            let header = places.into_iter().find(|path| path.is_file());
            files.extend(header.filter(|path| !files.contains(path) && files.len() < 1000));
        }
        next += 1;
    }
    files
}

/// The `x.cpp` of each included `x.h`, which has to be compiled too.
fn other_parts(source: &Path) -> Vec<PathBuf> {
    let files = included(source);
    let mut parts = Vec::new();
    for header in &files {
        let beside_source = paths::folder(source).join(header.file_name().unwrap_or_default());
        for part in [header, &beside_source].map(|path| paths::tidy(&path.with_extension("cpp"))) {
            let is_new = part.is_file() && !files.contains(&part) && !parts.contains(&part);
            if is_new && !survey::text(&part).contains("main(") {
                parts.push(part);
            }
        }
    }
    parts
}

/// Whether `build` compiles a source that includes ac-library, and would not find it.
pub fn lacks_acl(build: &[String]) -> bool {
    let include = pattern(r#"(?m)^\s*#\s*include\s*[<"]atcoder/"#);
    let call = Invocation::new(build);
    let mut files = call.sources(&CPP).into_iter().flat_map(|source| included(&source));
    if !build[0].contains("++") || !files.any(|file| include.is_match(&survey::text(&file))) {
        return false;
    }
    let mut probe = vec![build[0].clone()];
    probe.extend(call.values(&["-I", "-isystem"]).iter().map(|folder| format!("-I{folder}")));
    !cpp::compiles(&probe, "#include <atcoder/internal_bit>")
}

/// Gives `build` the ac-library that it lacks: one near by, else the place for a clone.
pub fn add_acl(build: &mut Vec<String>, survey: &Survey) {
    if lacks_acl(build) {
        let folder = acl_near(survey).unwrap_or(ACL_CLONE.into());
        build.splice(1..1, words(["-I", &paths::word(&folder)]));
    }
}

/// The folder that holds `atcoder/`: in the project, beside it, or where people install it.
pub fn acl_near(survey: &Survey) -> Option<PathBuf> {
    let above = ["..", "../..", "../../.."].map(PathBuf::from);
    let roots = above.into_iter().chain(std::env::home_dir()).chain(["/opt".into()]);
    let beside = roots.flat_map(|root| ACL_FOLDERS.map(|name| root.join(name)));
    survey.folders.iter().cloned().chain(beside).find(|folder| folder.join("atcoder/all").is_file())
}
