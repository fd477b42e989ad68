//! How a solver is built and run in each language, as near to AtCoder's judge as is practical.

use std::path::Path;
use std::process::{Command, Stdio};

use treant_core::text::quote;

use super::candidates::Kind;
use super::cpp;
use super::package::MANIFEST;
use super::paths::{self, words};
use super::survey::{self, Survey, pattern};

/// Solvers of many files are built into a folder here, which a run copies whole.
const BUILD_FOLDER: &str = ".tester/build";

#[derive(Default)]
pub struct Recipe {
    pub build: Vec<Vec<String>>,
    pub run: Vec<String>,
    /// What it is, for the user.
    pub description: String,
    /// The word of its commands that tells it from the project's other programs.
    pub name: String,
    /// Whether another program could as well be the solver.
    pub is_assumed: bool,
    pub notes: Vec<String>,
}

impl Recipe {
    pub fn of_command(run: Vec<String>) -> Self {
        Self { description: quote(&run), name: run[0].clone(), run, ..Self::default() }
    }

    pub fn of_source(source: &Path, kind: &Kind, survey: &Survey) -> Self {
        let file = &paths::word(source);
        let compiled =
            |build| Self { build: vec![build], run: words(["./a.out"]), ..Self::default() };
        let (language, recipe) = match kind {
            Kind::Cargo(binary) => return Self::of_package(&binary.manifest, &binary.name),
            Kind::C => (
                "C",
                compiled(words([
                    "cc",
                    "-O2",
                    "-DONLINE_JUDGE",
                    "-DATCODER",
                    "-o",
                    "a.out",
                    file,
                    "-lm",
                ])),
            ),
            Kind::Cpp => ("C++", compiled(cpp::build(source, survey))),
            Kind::Rust => {
                ("Rust", compiled(words(["rustc", "--edition=2021", "-O", "-o", "a.out", file])))
            }
            Kind::Go => ("Go", compiled(go_build(source))),
            Kind::Python => ("Python", python(source)),
            Kind::Java => ("Java", java(source)),
            Kind::CSharp => ("C#", dotnet(source)),
        };
        Self { description: format!("{language}, {file}"), name: file.clone(), ..recipe }
    }

    /// A binary of a cargo package. Solvers are always built into the project's `target/`.
    pub fn of_package(manifest: &Path, binary: &str) -> Self {
        let manifest = paths::word(manifest);
        let mut build = words(["cargo", "build", "--release", "--bin", binary]);
        if manifest != MANIFEST {
            build.extend(words(["--manifest-path", &manifest]));
        }
        Self {
            build: vec![build],
            run: vec![format!("target/release/{binary}")],
            description: format!("Rust, the binary `{binary}` of {manifest}"),
            name: binary.into(),
            ..Self::default()
        }
    }
}

/// What a command prints, if it runs and succeeds.
pub fn output_of(command: &[String]) -> Option<String> {
    let output =
        Command::new(&command[0]).args(&command[1..]).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// PyPy where the source or the project asks for it; else the project's own Python, or the system's.
fn python(source: &Path) -> Recipe {
    let file = &paths::word(source);
    let code = survey::text(source);
    let asks_for_pypy = pattern(r"(?i)\A(.*\n){0,4}#.*pypy|\bimport pypyjit|\b__pypy__")
        .is_match(&code)
        || survey::text(Path::new(".python-version")).contains("pypy");
    let own = [".venv/bin/python3", "venv/bin/python3"]
        .into_iter()
        .find(|path| which::which(path).is_ok());
    let python = if asks_for_pypy { "pypy3" } else { own.unwrap_or("python3") };
    let mut recipe = Recipe { run: words([python, file]), ..Recipe::default() };
    if !asks_for_pypy && which::which("pypy3").is_ok() {
        recipe.notes.push("If you submit to PyPy, put `pypy3` first in `run`.".into());
    }
    recipe
}

fn java(source: &Path) -> Recipe {
    let code = survey::text(source);
    let mut class = source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut root = paths::folder(source);
    if let Some(package) = pattern(r"(?m)^\s*package\s+([\w.]+)").captures(&code) {
        class = format!("{}.{class}", &package[1]);
        root.extend(package[1].split('.').map(|_| ".."));
    }
    let classes = &format!("{BUILD_FOLDER}/java");
    let build = words([
        "javac",
        "-encoding",
        "UTF-8",
        "-d",
        classes,
        "-sourcepath",
        &paths::word(&root),
        &paths::word(source),
    ]);
    // Java sizes its own stack, and would let its heap pass the memory limit before collecting.
    let run = words(["java", "-Xss1g", "-Xmx900m", "-DONLINE_JUDGE=true", "-cp", classes, &class]);
    Recipe { build: vec![build], run, ..Recipe::default() }
}

/// The source with the files of its package that are no programs themselves.
fn go_build(source: &Path) -> Vec<String> {
    let folder = paths::folder(source);
    let mut files = survey::entries(&folder);
    files.retain(|path| paths::extension(path) == "go" && !paths::stem(path).ends_with("_test"));
    files.retain(|path| path == source || !survey::text(path).contains("func main("));
    let mut build = words(["go", "build"]);
    if folder != Path::new(".") && folder.join("go.mod").is_file() {
        build.extend(words([
            "-C",
            &paths::word(&folder),
            "-o",
            &paths::seen_from(&folder, "a.out"),
        ]));
        build.extend(files.iter().map(|path| paths::word(path)));
    }
    build
}

fn dotnet(source: &Path) -> Recipe {
    let project = survey::text(source);
    let setting = |name: &str| {
        Some(pattern(&format!("<{name}>([^<]+)<")).captures(&project)?[1].trim().to_string())
    };
    let folder = &format!("{BUILD_FOLDER}/dotnet");
    let file = &paths::word(source);
    let out_dir = &format!("-p:OutDir={}/", paths::seen_from(&paths::folder(source), folder));
    // `dotnet build` would restore for the project's own framework, whichever it then builds for.
    let mut build = match paths::extension(source).as_str() {
        "cs" => words(["dotnet", "build", file, "-o", folder, "-p:PublishAot=false"]),
        _ => words(["dotnet", "msbuild", file, "-restore", "-nodeReuse:false", out_dir]),
    };
    build.extend(words(["-p:Configuration=Release", "-p:UseSharedCompilation=false"]));
    // Projects that copy the judge's settings publish for its machine, from packages that a plain build does not need.
    for (name, plain) in [
        ("RuntimeIdentifier", ""),
        ("SelfContained", "false"),
        ("PublishSingleFile", "false"),
        ("PublishReadyToRun", "false"),
        ("PublishAot", "false"),
    ] {
        if setting(name).is_some_and(|value| value != plain) {
            build.push(format!("-p:{name}={plain}"));
        }
    }
    let mut notes = Vec::new();
    if let Some(wanted) = setting("TargetFramework")
        && let Some(runtimes) = output_of(&words(["dotnet", "--list-runtimes"]))
        && !runtimes.contains(&format!("NETCore.App {}.", wanted.trim_start_matches("net")))
        && let Some(version) = output_of(&words(["dotnet", "--version"]))
        && let Some((major, _)) = version.split_once('.')
    {
        build.push(format!("-p:TargetFramework=net{major}.0"));
        notes.push(format!("The project asks for {wanted}, which is not installed, so it is built for net{major}.0."));
    }
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let assembly = setting("AssemblyName").unwrap_or(stem.into_owned());
    Recipe {
        build: vec![build],
        run: words(["dotnet", &format!("{folder}/{assembly}.dll")]),
        notes,
        ..Recipe::default()
    }
}
