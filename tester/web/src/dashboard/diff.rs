//! What differs between two runs' settings and stored source.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use similar::TextDiff;
use treant_core::model::Content;
use treant_core::text::{grouped, quote};
use treant_harness::store::history::{History, StoredRun};
use treant_harness::store::source::{
    FileChange, MAX_FILE_MIB, Source, SourceFile, has_secret_name,
};
use treant_process::files::decode;

const CONTEXT_LINES: usize = 3;
/// The most lines shown, over all files.
const MAX_LINES: usize = 20_000;
const MAX_LINE_CHARACTERS: usize = 2000;
/// After this, diffs are still right but no longer the shortest.
const DIFF_TIME_LIMIT: Duration = Duration::from_millis(500);

page_data! { in "dashboard/types.ts":
    pub struct SourceDiff {
        /// A name, A's value and B's.
        settings: Vec<[String; 3]>,
        /// `None` if the source of either run is not there.
        files: Option<Vec<FileDiff>>,
        notes: Vec<String>,
    }

    struct FileDiff {
        path: String,
        change: ChangeKind,
        added: usize,
        removed: usize,
        hunks: Vec<Vec<DiffLine>>,
        /// Why no lines are shown.
        note: Option<String>,
    }

    enum ChangeKind {
        Added,
        Removed,
        Changed,
    }

    /// `a` and `b` are its numbers in the two files.
    struct DiffLine {
        a: Option<usize>,
        b: Option<usize>,
        text: String,
    }
}

impl SourceDiff {
    pub fn new(runs: [&StoredRun; 2], history: &History) -> Result<Self> {
        let sources = runs.map(|run| run.source(history));
        let mut diff = Self { settings: differing_settings(runs), files: None, notes: Vec::new() };
        for (letter, source) in ["A", "B"].iter().zip(&sources) {
            match source {
                Err(error) => diff.notes.push(format!("{letter}: {error:#}")),
                Ok(source) if source.left_out.is_empty() => {}
                Ok(source) => {
                    let paths: Vec<&str> = source.left_out.iter().map(|it| &*it.path).collect();
                    let paths = paths.join(", ");
                    diff.notes.push(format!("Not stored with {letter}, so not compared: {paths}"));
                }
            }
        }
        let [Ok(mut old), Ok(mut new)] = sources else { return Ok(diff) };
        let solvers = [runs[0].conditions()?.solver, runs[1].conditions()?.solver];
        for (source, [own, other]) in [&mut old, &mut new].into_iter().zip([[0, 1], [1, 0]]) {
            // Format 2 stored keys and logins too.
            source.files.retain(|file| !has_secret_name(file.path.as_ref()));
            // A file that only one run has read is not known to differ.
            let is_compared = |(path, _): &(&String, &Content)| {
                solvers[other].files.contains_key(*path)
                    || solvers[other].built_from.contains_key(*path)
            };
            source.add(solvers[own].inputs().filter(is_compared));
        }
        let mut changes = old.changes_to(&new);
        // Code first, so that notes and data cannot use up the lines.
        changes.sort_by_key(|change| !change.new.or(change.old).is_some_and(SourceFile::is_code));
        let deadline = Instant::now() + DIFF_TIME_LIMIT;
        let mut room = MAX_LINES;
        let mut files = Vec::new();
        for change in changes {
            let read = |source: &Source, file: Option<&SourceFile>| match file {
                Some(file) if file.size > MAX_FILE_MIB << 20 || !source.has(file) => Ok(None),
                Some(file) if file.content().mode & 0o044 == 0 && !file.is_code() => Ok(None),
                Some(file) if has_secret_name(file.path.as_ref()) => Ok(None),
                file => file.map_or(Ok(Vec::new()), |file| source.read(file)).map(Some),
            };
            let contents = read(&old, change.old)?.zip(read(&new, change.new)?);
            let mut file = FileDiff::new(change, contents, deadline);
            match room.checked_sub(file.hunks.iter().map(Vec::len).sum()) {
                Some(left) => room = left,
                None => {
                    file.hunks = Vec::new();
                    file.note = Some(format!(
                        "Not shown, since a diff has at most {} lines here. `tester restore` \
                         gives each run's files.",
                        grouped(MAX_LINES)
                    ));
                }
            }
            files.push(file);
        }
        Ok(Self { files: Some(files), ..diff })
    }
}

impl FileDiff {
    fn new(change: FileChange, contents: Option<(Vec<u8>, Vec<u8>)>, deadline: Instant) -> Self {
        let kind = match change {
            FileChange { old: None, .. } => ChangeKind::Added,
            FileChange { new: None, .. } => ChangeKind::Removed,
            _ => ChangeKind::Changed,
        };
        let path = change.path.to_string();
        let mut file = Self { path, change: kind, added: 0, removed: 0, hunks: vec![], note: None };
        let Some(contents) = contents else {
            return Self { note: Some("It is private, or too large to show.".into()), ..file };
        };
        let [before, after] = <[_; 2]>::from(contents).map(decode);
        if before.contains('\0') || after.contains('\0') {
            return Self { note: Some("It is not text.".into()), ..file };
        }
        let before: Vec<&str> = before.lines().collect();
        let after: Vec<&str> = after.lines().collect();
        let diff = TextDiff::configure().deadline(deadline).diff_slices(&before, &after);
        for group in diff.grouped_ops(CONTEXT_LINES) {
            let mut hunk = Vec::new();
            for line in group.iter().flat_map(|step| diff.iter_changes(step)) {
                let [a, b] = [line.old_index(), line.new_index()].map(|index| Some(index? + 1));
                file.added += usize::from(a.is_none());
                file.removed += usize::from(b.is_none());
                hunk.push(DiffLine { a, b, text: shortened(line.value()) });
            }
            file.hunks.push(hunk);
        }
        if file.hunks.is_empty() {
            let note = "No line differs; at most its line ends, encoding or permissions do.";
            file.note = Some(note.into());
        }
        file
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MAX_LINE_CHARACTERS) {
        Some((end, _)) => format!("{} … (cut short)", &line[..end]),
        None => line.into(),
    }
}

/// One source can be run in many ways, so these matter as much as the files.
fn differing_settings(runs: [&StoredRun; 2]) -> Vec<[String; 3]> {
    let [a, b] = runs.map(|run| {
        let (request, solver) = (&run.info.request, &run.info.record.solver);
        let mut settings = BTreeMap::from([
            ("Command".to_string(), quote(&solver.command)),
            ("Time limit".into(), format!("{} s", request.time_limit)),
            ("Memory limit".into(), format!("{} MiB", request.memory_limit_mib)),
        ]);
        settings.extend(solver.revision.clone().map(|commit| ("Revision".into(), commit)));
        let from_shell = run.conditions().unwrap_or_default().solver.values;
        let variables = from_shell.iter().chain(&solver.env);
        settings.extend(variables.map(|(name, value)| (format!("${name}"), value.clone())));
        settings
    });
    let names: BTreeSet<&String> = a.keys().chain(b.keys()).collect();
    let differing = names.into_iter().filter(|&name| a.get(name) != b.get(name));
    let shown = |value: Option<&String>| value.map_or("(not set)".into(), String::clone);
    differing.map(|name| [name.clone(), shown(a.get(name)), shown(b.get(name))]).collect()
}
