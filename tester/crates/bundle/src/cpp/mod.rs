//! Bundling C++: one file with its local headers inside, and building that as the judge would.

mod directives;
mod headers;
mod inline;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use treant_harness::events::Events;
use treant_harness::language::{ATCODER, CPP, Invocation, cpp};
use treant_process::{self as process, files};

use self::headers::IncludePath;
use self::inline::HeaderInliner;
use super::Bundle;
use super::proof::{self, Compile};

/// Variables that add to the compiler's search, as `-I` does.
const SEARCH_VARIABLES: [&str; 2] = ["CPATH", "CPLUS_INCLUDE_PATH"];

/// Joins `sources`. `calls` are the project's, and `folders` are searched before those they name.
pub fn bundle(
    sources: &[PathBuf],
    calls: &[Invocation],
    folders: &[PathBuf],
    events: &Events,
) -> Result<Bundle> {
    let compiles = |call: &&Invocation| call.sources(&CPP).contains(&sources[0]);
    let build =
        calls.iter().find(compiles).or(calls.iter().find(|call| !call.sources(&CPP).is_empty()));
    let build = build.cloned().unwrap_or_default();
    let mut search = IncludePath { quoted: build.paths(&["-iquote"]), folders: folders.into() };
    search.folders.extend(build.paths(&["-I"]));
    search.folders.extend(build.paths(&["-isystem"]));
    for list in SEARCH_VARIABLES.iter().filter_map(std::env::var_os) {
        search.folders.extend(std::env::split_paths(&list));
    }

    let mut inliner = HeaderInliner::new(search, events);
    let forced = build.paths(&["-include"]).into_iter().filter(|path| path.is_file());
    for path in forced.chain(sources.iter().cloned()) {
        inliner.add(&path, 0)?;
    }
    let HeaderInliner { text, files, search, .. } = inliner;
    let judges = Invocation::new(&ATCODER.cpp.flags);
    for definition in build.values(&["-D"]) {
        let name = definition.split('=').next().unwrap_or_default();
        let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        if !judges.values(&["-D"]).contains(&name)
            && (name == "NDEBUG" || words.any(|word| word == name))
        {
            events.warn(format!("the build defines {name}, and the judge will not"));
        }
    }

    let compiler = build.words.iter().find(|word| word.contains("++") && !word.starts_with('-'));
    let compiler = compiler.filter(|word| !CPP.has_file(word.as_ref()));
    let near = [".".into(), "..".into(), files::folder_of(&sources[0]).into()];
    let compiler = CppCompiler {
        program: compiler.cloned().unwrap_or_else(cpp::compiler).into(),
        libraries: search.judges_libraries(&near),
    };
    let subject = sources.iter().map(|path| path.display().to_string()).collect::<Vec<_>>();
    Ok(Bundle { text, subject: subject.join(", "), files, compiler: Box::new(compiler) })
}

struct CppCompiler {
    program: PathBuf,
    /// The folders of the judge's libraries. Nothing else of the user's can be reached.
    libraries: Vec<PathBuf>,
}

impl Compile for CppCompiler {
    fn compile(&self, text: &str, folder: &Path, events: &Events) -> Result<PathBuf> {
        let include = folder.join("include");
        files::make_folder(&include)?;
        for library in &self.libraries {
            let link = include.join(library.file_name().unwrap_or_default());
            process::symlink(library.canonicalize()?, link)?;
        }
        files::replace_quickly(&folder.join("Main.cpp"), text.as_bytes())?;
        let program = which::which(&self.program).with_context(|| {
            format!("`{}` was not found; --no-check needs no compiler", self.program.display())
        })?;
        let mut command = cpp::build(&program.to_string_lossy(), "Main.cpp");
        command.extend(["-pthread", "-w", "-Iinclude"].map(String::from));
        let mut launch = process::build_launch(&command, folder);
        launch.unset.extend(SEARCH_VARIABLES.map(String::from));
        let built = proof::build(&launch, events);
        if text.contains("#include <atcoder/") && !include.join("atcoder").exists() {
            built.context("if ac-library is missing, -I names the folder that holds `atcoder`")?;
        } else {
            built?;
        }
        Ok(folder.join("a.out"))
    }
}
