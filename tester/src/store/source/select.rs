//! Which files under a project's folder are its source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use ignore::WalkBuilder;

/// A folder with more entries than this is no contest's, and the search of it stops.
pub const MAX_ENTRIES: usize = 100_000;

const TOOL_FOLDERS: [&str; 9] = [
    "node_modules",
    "__pycache__",
    ".mypy_cache",
    ".ruff_cache",
    ".pytest_cache",
    ".gradle",
    ".idea",
    ".vs",
    ".jj",
];
/// A folder that holds one of these was made by a build tool or by Python.
const BUILD_MARKS: [&str; 4] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", ".rustc_info.json"];
const PRODUCT_EXTENSIONS: [&str; 9] =
    ["o", "a", "class", "pyc", "gch", "pch", "pdb", "dSYM", "swp"];
const PRODUCT_NAMES: [&str; 7] =
    [".git", ".DS_Store", "report.html", "replay.html", "vis.html", "vis.svg", "out.svg"];
/// How ELF, Mach-O and Windows programs start, and the tester's own files of results.
const PRODUCT_STARTS: [&[u8]; 5] = [
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"MZ\x90\0",
    b"seed,score,target,ratio,",
];

/// What the caller knows of a project's files. Paths start from its root, or are absolute.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Files and folders that are no source: cases, answers, results and build products.
    pub leave_out: Vec<PathBuf>,
    /// Files to store even if git ignores them or they are programs.
    pub include: Vec<PathBuf>,
}

/// The rules applied to one folder. Its paths start from the root.
#[derive(Clone)]
pub struct Selector {
    root: PathBuf,
    leave_out: Vec<PathBuf>,
    pub include: Vec<PathBuf>,
}

/// The files that may be source.
#[derive(Default)]
pub struct Found {
    pub sizes: BTreeMap<PathBuf, u64>,
    pub unreadable: Vec<PathBuf>,
    pub is_cut_short: bool,
}

impl Selector {
    /// `root` is canonical.
    pub fn new(root: &Path, rules: &Rules) -> Self {
        let inside = |paths: &[PathBuf]| paths.iter().filter_map(|p| below(root, p)).collect();
        let (leave_out, include) = (inside(&rules.leave_out), inside(&rules.include));
        Self { root: root.into(), leave_out, include }
    }

    /// Searches the folder. `tracked` is `None` where no repository has a say in it; its own
    /// `.gitignore` files then still count.
    pub fn find(&self, tracked: Option<&BTreeSet<PathBuf>>) -> Found {
        let mut walk = WalkBuilder::new(&self.root);
        walk.hidden(false).ignore(false).parents(tracked.is_some()).require_git(tracked.is_some());
        // A library is often a link to a folder that several contests share.
        walk.follow_links(true);
        let selector = self.clone();
        walk.filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !selector.rules_out(&selector.relative(entry.path()), is_folder)
        });

        let mut found = Found::default();
        for (number, entry) in walk.build().enumerate() {
            if number == MAX_ENTRIES {
                found.is_cut_short = true;
                break;
            }
            match entry {
                Ok(entry) => self.add(&mut found, self.relative(entry.path())),
                Err(error) => found.unreadable.extend(denied(&error).map(|p| self.relative(p))),
            }
        }
        // Git goes on tracking a file that a later rule ignores.
        for path in tracked.into_iter().flatten() {
            if !found.sizes.contains_key(path) && !self.leaves_out(path) {
                self.add(&mut found, path.clone());
            }
        }
        for path in &self.include {
            self.add(&mut found, path.clone());
        }
        found
    }

    /// Whether the name of this file, or of a folder above it, shows that it is no source.
    pub fn leaves_out(&self, file: &Path) -> bool {
        let mut folders = file.ancestors().skip(1).filter(|path| path.file_name().is_some());
        self.rules_out(file, false) || folders.any(|folder| self.rules_out(folder, true))
    }

    /// Whether this file's first bytes show that it is no source.
    pub fn is_product(&self, file: &Path) -> bool {
        let mut start = Vec::new();
        let read = File::open(self.root.join(file)).map(|f| f.take(32).read_to_end(&mut start));
        read.is_ok() && PRODUCT_STARTS.iter().any(|mark| start.starts_with(mark))
    }

    fn add(&self, found: &mut Found, path: PathBuf) {
        if let Ok(meta) = fs::metadata(self.root.join(&path))
            && meta.is_file()
        {
            found.sizes.insert(path, meta.len());
        }
    }

    fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).unwrap_or(path).into()
    }

    fn rules_out(&self, path: &Path, is_folder: bool) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = path.extension().unwrap_or_default();
        self.leave_out.iter().any(|named| named == path)
            || name.starts_with(".tester")
            || name.starts_with(".draft-")
            // Windows leaves one beside each downloaded file that is copied into WSL.
            || name.ends_with(":Zone.Identifier")
            || PRODUCT_NAMES.contains(&&*name)
            || PRODUCT_EXTENSIONS.iter().any(|product| extension == *product)
            || if is_folder { self.is_generated(path, &name) } else { is_case_or_answer(path) }
    }

    fn is_generated(&self, folder: &Path, name: &str) -> bool {
        let folder = self.root.join(folder);
        let has_beside = |name| folder.with_file_name(name).exists();
        TOOL_FOLDERS.contains(&name)
            || BUILD_MARKS.iter().any(|mark| folder.join(mark).exists())
            || (folder.join("CMakeCache.txt").exists() && !folder.join("CMakeLists.txt").exists())
            || (name == "target" && (has_beside("Cargo.toml") || has_beside("pom.xml")))
            // Where pahcer keeps its results.
            || (folder.join("best_scores.json").exists() && folder.join("json").exists())
            // .NET builds into both.
            || (matches!(name, "bin" | "obj") && has_beside("obj/project.assets.json"))
    }
}

/// `0007.txt` at the top, or in a folder such as `tools/in` or `out_beam`.
fn is_case_or_answer(path: &Path) -> bool {
    let digits = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".txt"));
    let is_numbered = digits.is_some_and(|d| d.len() >= 4 && d.bytes().all(|b| b.is_ascii_digit()));
    is_numbered
        && path.parent().and_then(Path::file_name).is_none_or(|folder| {
            let folder = folder.to_string_lossy();
            ["in", "out", "err", "stderr"].iter().any(|start| folder.starts_with(start))
        })
}

/// `path` from `root`, if it lies below it.
fn below(root: &Path, path: &Path) -> Option<PathBuf> {
    let is_plain = |path: &&Path| path.components().all(|c| matches!(c, Component::Normal(_)));
    let whole = root.join(path);
    let relative = match whole.strip_prefix(root).ok().filter(is_plain) {
        Some(relative) => relative.components().collect(),
        None => fs::canonicalize(&whole).ok()?.strip_prefix(root).ok()?.to_path_buf(),
    };
    relative.file_name().is_some().then_some(relative)
}

/// What the search had no permission to read. Broken links and loops hold no source.
fn denied(error: &ignore::Error) -> Option<&Path> {
    let is_denied = error.io_error()?.kind() == std::io::ErrorKind::PermissionDenied;
    match error {
        ignore::Error::WithPath { path, .. } if is_denied => Some(path),
        _ => None,
    }
}
