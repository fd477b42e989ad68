//! Noticing a folder that belongs to another contest and has not been set up.

use std::path::Path;

use treant_harness::config::FILE;
use treant_harness::problem::ahc054;

use super::contests::ContestName;
use super::pahcer;
use super::tools::Tools;

/// What to say before the built-in problem is played in `root`, if that would be a surprise.
pub fn surprise(root: &Path) -> Option<String> {
    if root.join(FILE).exists() {
        return None;
    }
    let tools = Tools::at(&root.join("tools"));
    let pahcer = pahcer::files_in(root).into_iter().next();
    let sign = match (ContestName::find(&tools, None), &pahcer) {
        (Some(contest_name), _) if contest_name.name == ahc054::NAME => return None,
        (Some(contest_name), _) => format!("looks like {}", contest_name.name),
        (None, Some(path)) => format!("has {}", path.display()),
        _ if !tools.judges().is_empty() || tools.windows_program().is_some() => {
            "has a contest's tools/".into()
        }
        _ => return None,
    };
    Some(format!(
        "this folder {sign}, but has no {FILE}, so this run plays the built-in problem, {}; set it up with `tester init`",
        ahc054::NAME.to_uppercase()
    ))
}
