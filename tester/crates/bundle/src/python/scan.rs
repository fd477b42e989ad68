//! Finding the comments and the imports of Python source, and not their likenesses in strings.

use std::ops::Range;

use crate::source::pattern;

/// A module that an `import` may load.
#[derive(Debug, PartialEq)]
pub struct Import {
    /// With its leading dots, if it is relative.
    pub name: String,
    /// Whether the line stands in no function, condition or `try`.
    pub is_sure: bool,
}

pub struct Scan {
    pub comments: Vec<Range<usize>>,
    /// The source with spaces for its comments and strings.
    code: String,
}

impl Scan {
    pub fn of(text: &str) -> Self {
        let token = pattern(concat!(
            r#"#.*|(?s:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?''')"#,
            r#"|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\(?s:.)|[^'\\\n])*'"#,
        ));
        let mut scan = Self { comments: Vec::new(), code: text.into() };
        for found in token.find_iter(text) {
            scan.comments.extend(found.as_str().starts_with('#').then(|| found.range()));
            scan.code.replace_range(found.range(), &" ".repeat(found.len()));
        }
        scan
    }

    /// `from a import b` gives both `a` and `a.b`, since `b` may be a module.
    pub fn imports(&self) -> Vec<Import> {
        let statement = pattern(
            r"(?m)(^|[;:])([ \t]*)(?:from\s+([\w.]+)\s+)?import\b[ \t]*(\([^)]*\)|[^;\n]*)",
        );
        let mut imports = Vec::new();
        for found in statement.captures_iter(&self.code.replace("\\\n", " ")) {
            let is_sure = found[1].is_empty() && found[2].is_empty();
            let items = found[4].trim_matches(['(', ')']).split(',');
            let items = items.filter_map(|item| item.split_whitespace().next());
            let names: Vec<String> = match found.get(3).map(|parent| parent.as_str()) {
                Some(parent) => {
                    let dot = if parent.ends_with('.') { "" } else { "." };
                    items
                        .map(|item| format!("{parent}{dot}{item}"))
                        .chain([parent.into()])
                        .collect()
                }
                None => items.map(String::from).collect(),
            };
            imports.extend(names.into_iter().map(|name| Import { name, is_sure }));
        }
        imports
    }

    /// Where other code may start, which is after any `from __future__`.
    pub fn start(&self) -> usize {
        let future = pattern(r"(?m)^from\s+__future__\s+import\s*(\([^)]*\))?.*\n?");
        future.find_iter(&self.code).last().map_or(0, |found| found.end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_hide_imports() {
        let text = "import a.b as c, d # import e\ns = '''\nimport f # '\n'''\nt = \"\\\"#\"\n\
            if s: from . import (g,\n h)";
        let scan = Scan::of(text);
        let found = Vec::from_iter(scan.imports().into_iter().map(|it| (it.name, it.is_sure)));
        let wanted = [("a.b", true), ("d", true), (".g", false), (".h", false), (".", false)];
        assert_eq!(found, wanted.map(|(name, is_sure)| (name.to_string(), is_sure)));
        assert_eq!(Vec::from_iter(scan.comments.into_iter().map(|it| &text[it])), ["# import e"]);
    }
}
