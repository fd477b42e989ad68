//! Where the compiler would find a header, and which headers the judge has.

use std::path::{Path, PathBuf};

use treant_process::files;

/// ac-library's headers. Any other file in a folder called `atcoder` is the user's own.
const AC_LIBRARY: &str = "all convolution dsu fenwicktree lazysegtree math maxflow \
    mincostflow modint scc segtree string twosat internal_bit internal_csr internal_math \
    internal_queue internal_scc internal_type_traits";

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
            Some(("boost" | "Eigen", _)) => true,
            _ => false,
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
        let mut libraries = Vec::new();
        for mark in ["atcoder/all", "bits/stdc++.h", "boost/version.hpp", "Eigen/Core"] {
            let mut paths = folders.iter().map(|folder| folder.join(mark));
            let found = paths.find(|path| path.is_file() && !path.starts_with("/usr/include"));
            libraries.extend(found.map(|path| files::folder_of(&path).to_path_buf()));
        }
        libraries
    }
}
