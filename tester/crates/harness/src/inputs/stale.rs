//! Compiled copies of source that their own tools would use although the source has changed.

use std::path::Path;

use treant_process::files::Stamp;

/// GCC never checks a precompiled header against its source, and Python only to the second. Both
/// read the source itself if the copy is missing.
pub fn is_outdated(path: &Path) -> bool {
    let source = match path.extension().and_then(|extension| extension.to_str()) {
        Some("gch") => Some(path.with_extension("")),
        Some("pyc") => module_of(path),
        _ => None,
    };
    let edited = source.and_then(|source| Stamp::of(&source)).map(|stamp| stamp.modified());
    edited.is_some_and(|edited| Stamp::of(path).is_some_and(|copy| edited > copy.modified()))
}

/// `a/__pycache__/b.cpython-311.pyc` is of `a/b.py`.
pub fn module_of(compiled: &Path) -> Option<std::path::PathBuf> {
    let cache = compiled.parent().filter(|folder| folder.ends_with("__pycache__"))?;
    let (name, _) = compiled.file_name()?.to_str()?.split_once('.')?;
    Some(cache.with_file_name(format!("{name}.py")))
}
