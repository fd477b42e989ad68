//! Which folder of cases a project uses. A file there must be the case of the seed that names it.

use std::path::{Path, PathBuf};

use treant_harness::problem::external::cases;

use super::check::CheckReport;
use super::draft::Draft;
use super::{paths, survey};

/// The folder that holds the project's cases now, else the one where the contest's `gen` puts them.
pub fn present(tools: &Path) -> PathBuf {
    let usual = paths::tidy(&tools.join("in"));
    let is_elsewhere = seeds_in(&usual).is_empty() && !seeds_in(Path::new("in")).is_empty();
    if is_elsewhere { "in".into() } else { usual }
}

/// Settles `in`, and with no generator the seeds too. A folder that `is_named` by the user stays.
pub fn settle(draft: &mut Draft, report: &CheckReport, is_named: bool) {
    let folder = draft.in_dir.clone().unwrap_or("in".into());
    let doubt = cases::misnamed(&folder).or_else(|| report.foreign_case(&folder));
    if draft.calls.generator.is_none() || is_named {
        draft.notes.extend(doubt.map(|doubt| format!("Take care: {doubt}.")));
        return keep_to_present(draft);
    }
    let is_sound =
        |folder: &PathBuf| report.foreign_case(folder).is_none() && !is_filled_by_line(folder);
    let sound =
        [folder.clone(), "in".into()].into_iter().find(is_sound).unwrap_or("in-by-seed".into());
    if sound != folder
        && let Some(doubt) = doubt
    {
        draft.notes.push(format!("Cases will be made by seed in {}/: {doubt}.", sound.display()));
    }
    draft.in_dir = Some(sound);
}

/// With no generator, only the seeds that have a case can be run.
pub fn keep_to_present(draft: &mut Draft) {
    let seeds = draft.in_dir.as_deref().map(seeds_in).unwrap_or_default();
    if draft.calls.generator.is_none() && draft.seeds.is_none() && !seeds.is_empty() {
        let first: treant_seeds::SeedList = seeds.into_iter().take(100).collect();
        draft.seeds = Some(first.to_string());
    }
}

/// Whether the contest's `gen`, run by hand, would fill `folder` with the cases of other seeds.
fn is_filled_by_line(folder: &Path) -> bool {
    let list = survey::text(&folder.with_file_name("seeds.txt"));
    folder.ends_with("in")
        && list.split_whitespace().zip(0u64..).any(|(seed, line)| seed.parse() != Ok(line))
}

fn seeds_in(folder: &Path) -> Vec<u64> {
    let seed = |path: &PathBuf| {
        paths::stem(path).parse().ok().filter(|&seed| path.ends_with(treant_seeds::file_name(seed)))
    };
    let mut seeds: Vec<u64> = survey::entries(folder).iter().filter_map(seed).collect();
    seeds.sort_unstable();
    seeds
}
