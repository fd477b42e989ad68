//! Where the compiler would find a header, and which headers the judge has.

use std::path::{Path, PathBuf};

use treant_harness::language::ATCODER;
use treant_process::files;

/// ac-library's headers. Any other file in a folder called `atcoder` is the user's own.
const AC_LIBRARY: &str = "all convolution dsu fenwicktree lazysegtree math maxflow \
    mincostflow modint scc segtree string twosat internal_bit internal_csr internal_math \
    internal_queue internal_scc internal_type_traits";

const SYSTEM: [&str; 4] =
    ["/usr/local/include", "/usr/include", "/usr/include/eigen3", "/opt/homebrew/include"];

pub enum HeaderOrigin {
    /// One of the user's, to be inlined.
    Local(PathBuf),
    /// One that the judge has under this name.
    Judges(String),
    /// One of the standard library's, or a missing one.
    Unknown,
}

/// The folders that a build searches.
#[derive(Default)]
pub struct IncludePath {
    /// Those of `-iquote`.
    pub quoted: Vec<PathBuf>,
    /// Those of `-I`, and then those of `-isystem`.
    pub folders: Vec<PathBuf>,
}

impl IncludePath {
    /// Looks for `name`. `quoted_in` is the file that asks for it, if it does so with quotes.
    pub fn find(&self, name: &str, quoted_in: Option<&Path>) -> HeaderOrigin {
        let mut folders = Vec::new();
        if let Some(file) = quoted_in {
            folders.push(files::folder_of(file));
            folders.extend(self.quoted.iter().map(PathBuf::as_path));
        }
        folders.extend(self.folders.iter().map(PathBuf::as_path));
        let found = folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file());

        let path = found.as_deref().unwrap_or(Path::new(name));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_in_acl = AC_LIBRARY.split(' ').any(|header| header == stem);
        if is_in_acl && files::folder_of(path).ends_with("atcoder") {
            return HeaderOrigin::Judges(format!("atcoder/{stem}"));
        }
        // Users of macOS keep a `bits/stdc++.h` of their own.
        let is_judges = match name.split_once('/') {
            Some(("bits", file)) => ["stdc++.h", "extc++.h"].contains(&file),
            Some(("atcoder", _)) => false,
            _ => ATCODER.cpp.library_of(name).is_some(),
        };
        match found {
            _ if is_judges => HeaderOrigin::Judges(name.into()),
            Some(path) if !path.starts_with("/usr/include") => HeaderOrigin::Local(path),
            _ => HeaderOrigin::Unknown,
        }
    }

    /// This machine's copies of the judge's libraries, as far as they lie in these folders or
    /// `near` ones.
    pub fn judges_libraries(&self, near: &[PathBuf]) -> Vec<PathBuf> {
        let mut folders: Vec<PathBuf> = self.quoted.iter().chain(&self.folders).cloned().collect();
        for folder in near {
            folders.extend([folder.clone(), folder.join("ac-library")]);
        }
        // A compiler from elsewhere does not search the system's folders.
        folders.extend(SYSTEM.map(PathBuf::from));
        // Folders of these two names may well be the user's or the system's own.
        let mut marks = vec!["atcoder/all", "bits/stdc++.h"];
        let headers = ATCODER.cpp.libraries.iter().flat_map(|library| &library.headers);
        marks.extend(headers.map(String::as_str).filter(|header| *header != "atcoder"));
        let locate = |mark: &str| {
            let is_searched = |folder: &&PathBuf| {
                !mark.starts_with("bits") || !folder.starts_with("/usr/include")
            };
            let folder = folders.iter().filter(is_searched).find(|it| it.join(mark).exists())?;
            Some(folder.join(mark.split('/').next()?))
        };
        marks.into_iter().filter_map(locate).collect()
    }
}

/// Whether a header that the compiler finds by itself is of a library, and not of GCC or Linux.
pub fn is_of_a_library(name: &str) -> bool {
    match name.split_once('/') {
        Some((folder, _)) => !ATCODER.cpp.system_folders.iter().any(|known| known == folder),
        None => name.ends_with(".hpp"),
    }
}
