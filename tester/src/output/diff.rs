//! What `tester diff` prints.

use console::style;
use serde::Serialize;
use treant_core::text::grouped;
use treant_web::diff::{ChangeKind, DiffLine, FileDiff, SourceDiff};

use super::document::{Document, Format, inert};

/// What `--json` prints.
#[derive(Serialize)]
pub struct Named<'a> {
    pub a: &'a str,
    pub b: &'a str,
    #[serde(flatten)]
    pub diff: &'a SourceDiff,
}

pub fn text(diff: &SourceDiff, [old, new]: &[String; 2], is_brief: bool) -> String {
    let mut page = Document::new(Format::Terminal);
    page.line(format!("From {old} to {new}"));
    if !diff.settings.is_empty() {
        // A name may start with one of a heading's marks.
        let [old, new] = [old, new].map(|name| format!("in {name}"));
        page.table(&["setting", &old, &new], diff.settings.iter().map(|row| row.to_vec()));
    }
    match diff.files.as_deref() {
        None => {}
        Some([]) if diff.settings.is_empty() => {
            page.line("The source and the settings are the same.")
        }
        Some([]) => page.line("The source is the same."),
        Some(files) => page.table(&["file", ">added", ">removed", ""], files.iter().map(counts)),
    }
    page.lines(diff.notes.iter().cloned());
    let mut text = page.finish();
    for file in diff.files.iter().flatten().filter(|file| !is_brief && !file.hunks.is_empty()) {
        let path = inert(&file.path);
        text += &format!("\n{}\n", style(format!("--- a/{path}\n+++ b/{path}")).bold());
        text.extend(file.hunks.iter().map(|hunk| hunk_text(hunk)));
    }
    text
}

fn counts(file: &FileDiff) -> Vec<String> {
    let remark = match file.change {
        ChangeKind::Added => "New. ",
        ChangeKind::Removed => "Deleted. ",
        ChangeKind::Changed => "",
    };
    let remark = format!("{remark}{}", file.note.as_deref().unwrap_or_default());
    let is_known = file.added + file.removed > 0;
    let [added, removed] =
        [file.added, file.removed].map(|n| if is_known { grouped(n) } else { "-".into() });
    vec![file.path.clone(), added, removed, remark.trim_end().into()]
}

/// Lines of source are never cut or wrapped.
fn hunk_text(hunk: &[DiffLine]) -> String {
    let range = |side: fn(&DiffLine) -> Option<usize>| {
        let numbers = hunk.iter().filter_map(side);
        format!("{},{}", numbers.clone().next().unwrap_or(0), numbers.count())
    };
    let heading = format!("@@ -{} +{} @@", range(|line| line.a), range(|line| line.b));
    let mut text = format!("{}\n", style(heading).cyan());
    for line in hunk {
        let code = Vec::from_iter(line.text.split('\t').map(inert)).join("\t");
        let shown = match (line.a, line.b) {
            (None, _) => style(format!("+{code}")).green(),
            (_, None) => style(format!("-{code}")).red(),
            _ => style(format!(" {code}")),
        };
        text += &format!("{shown}\n");
    }
    text
}
