//! The `conditions` column: what a run's scores depend on, as words that fill its first rows.
//!
//! With it a file can be merged, or matched to a commit, where its run is not stored.

use treant_core::hash::short_hash;
use treant_core::model::{CaseResult, Conditions, Content, Identity, Load, Role, Stop, Timing};
use treant_core::text::quote;

/// Spreadsheets and CSV readers limit a cell.
const MAX_CELL_BYTES: usize = 8000;
const ABSENT: &str = "absent";

/// The column's cells, from the first row down. None if they would not fit.
pub fn cells(conditions: &Conditions, rows: usize) -> Vec<String> {
    let mut words = Vec::new();
    words.extend(conditions.time_limit.map(|seconds| format!("time_limit={seconds}")));
    if !conditions.timing.is_real() {
        words.push(format!("time_scale={}", conditions.timing.time_scale));
        words.push(format!("clock={}", conditions.timing.clock.name()));
    }
    words.extend(conditions.memory_limit_mib.map(|mib| format!("memory_limit={mib}")));
    if let Some(Load { jobs, cores, others }) = conditions.load {
        words.push(format!("jobs={jobs}"));
        words.extend(cores.map(|cores| format!("cores={cores}")));
        words.extend(others.map(|others| format!("others={others:.1}")));
    }
    words.extend(conditions.features.iter().map(|names| format!("features={}", names.join("+"))));
    words.extend(conditions.is_picked.then(|| "picked=1".into()));
    if let Some(Stop { seeds, collapse, tolerance }) = &conditions.stopped {
        words.push(format!("stopped_among={seeds}"));
        words.extend(collapse.map(|collapse| format!("collapse={collapse}")));
        words.extend(tolerance.map(|tolerance| format!("tolerance={tolerance}")));
    }
    for role in Role::ALL {
        let identity = conditions.of(role);
        let mut add = |kind: &str, value: &str| words.push(format!("{role}{kind}={value}"));
        identity.command.iter().for_each(|hash| add("", hash));
        identity.recipe.iter().for_each(|hash| add(".recipe", hash));
        identity.is_unwatched.then(|| add(".unwatched", "1"));
        for (name, hash) in &identity.variables {
            add(&format!(".variable:{name}"), hash);
        }
        for (path, content) in &identity.built_from {
            add(&format!(".built_from:{path}"), &content.hash);
        }
        // Tools look for their settings in every folder up to the top, which is not ours to tell.
        for (path, content) in
            identity.files.iter().filter(|(path, it)| it.is_some() || !path.starts_with("../../"))
        {
            add(&format!(".read:{path}"), content.as_ref().map_or(ABSENT, |it| &it.hash));
        }
    }
    if words.is_empty() {
        return words;
    }
    words.push(format!("check={}", check(&words)));
    let mut cells = vec![String::new()];
    for word in words.iter().map(|word| if is_plain(word) { word.clone() } else { quote([word]) }) {
        match cells.last_mut().filter(|cell| cell.len() + word.len() < MAX_CELL_BYTES) {
            Some(cell) if cell.is_empty() => *cell = word,
            Some(cell) => cell.extend([" ", &word]),
            None => cells.push(word),
        }
    }
    if cells.len() <= rows { cells } else { Vec::new() }
}

/// The conditions of a file with these `cells` and `results`. If some words are lost, or the rows of
/// several runs have been joined, only what the rows themselves say counts.
pub fn read(cells: &[String], results: &[CaseResult]) -> Conditions {
    let common = |fingerprint: fn(&CaseResult) -> Option<&str>| {
        let mut all = results.iter().filter_map(fingerprint);
        Identity::of_fingerprint(all.next().filter(|&first| all.all(|other| other == first)))
    };
    let of_rows = Conditions {
        solver: common(|result| result.solver.as_deref()),
        judge: common(|result| result.judge.as_deref()),
        generator: common(|result| result.generator.as_deref()),
        ..Conditions::default()
    };
    let is_of_these_rows = |stated: &Conditions| {
        stated.solver.is_same(&of_rows.solver) || results.iter().all(|row| row.solver.is_none())
    };
    // Silence would mean the real clock, so these words count even among damaged ones.
    Conditions { timing: timing(cells), ..parse(cells).filter(is_of_these_rows).unwrap_or(of_rows) }
}

fn timing(cells: &[String]) -> Timing {
    let value = |start| {
        let mut words = cells.iter().flat_map(|cell| cell.split_whitespace());
        words.find_map(|word| word.strip_prefix(start))
    };
    Timing {
        time_scale: value("time_scale=").and_then(|it| Timing::parse_scale(it).ok()).unwrap_or(1.0),
        clock: value("clock=").and_then(|it| it.parse().ok()).unwrap_or_default(),
    }
}

fn parse(cells: &[String]) -> Option<Conditions> {
    // A table that is copied from a web page has no-break spaces.
    let mut words = cells
        .iter()
        .map(|cell| shlex::split(&cell.replace('\u{a0}', " ")))
        .collect::<Option<Vec<_>>>()?
        .concat();
    let stated = words.remove(words.iter().position(|word| word.starts_with("check="))?);
    if stated != format!("check={}", check(&words)) {
        return None;
    }
    let mut conditions = Conditions::default();
    for word in &words {
        let (name, value) = word.rsplit_once('=')?;
        match name {
            "time_limit" => conditions.time_limit = value.parse().ok(),
            "memory_limit" => conditions.memory_limit_mib = value.parse().ok(),
            "features" => {
                conditions.features = Some(value.split_terminator('+').map(Into::into).collect())
            }
            "picked" => conditions.is_picked = true,
            "stopped_among" => conditions.stopped.get_or_insert_default().seeds = value.into(),
            "collapse" => conditions.stopped.get_or_insert_default().collapse = value.parse().ok(),
            "tolerance" => {
                conditions.stopped.get_or_insert_default().tolerance = value.parse().ok()
            }
            "jobs" => conditions.load.get_or_insert_default().jobs = value.parse().ok()?,
            "cores" => conditions.load.get_or_insert_default().cores = value.parse().ok(),
            "others" => conditions.load.get_or_insert_default().others = value.parse().ok(),
            _ => {}
        }
        let Some(role) = Role::ALL.into_iter().find(|role| name.starts_with(role.name())) else {
            continue;
        };
        let (identity, kind) = (conditions.of_mut(role), &name[role.name().len()..]);
        let content = Content { hash: value.into(), ..Content::default() };
        match kind.split_once(':').unwrap_or((kind, "")) {
            ("", _) => identity.command = Some(value.into()),
            (".recipe", _) => identity.recipe = Some(value.into()),
            (".unwatched", _) => identity.is_unwatched = true,
            (".variable", name) => _ = identity.variables.insert(name.into(), value.into()),
            (".built_from", path) => _ = identity.built_from.insert(path.into(), content),
            (".read", path) if value == ABSENT => _ = identity.files.insert(path.into(), None),
            (".read", path) => _ = identity.files.insert(path.into(), Some(content)),
            _ => {}
        }
    }
    Some(conditions)
}

/// The same in any order, since a spreadsheet may sort the rows.
fn check(words: &[String]) -> String {
    let mut words = Vec::from_iter(words.iter().map(String::as_str));
    words.sort_unstable();
    short_hash(words.join("\0").as_bytes())[..8].into()
}

fn is_plain(word: &str) -> bool {
    word.chars().all(|letter| letter.is_alphanumeric() || "=:./_-+".contains(letter))
}

#[cfg(test)]
mod tests {
    use treant_core::model::{Clock, Fact};

    use super::*;

    #[test]
    fn the_words_read_back_in_any_order_and_only_if_none_is_lost() {
        let content = Content { hash: "0123456789abcdef".into(), ..Content::default() };
        let files = (0..600).map(|n| Fact::Read(format!("a b/x={n}:'.txt"), content.clone()));
        let solver: Identity =
            files.chain([Fact::Command("c".into()), Fact::Absent("y".into())]).collect();
        let rows =
            [CaseResult { solver: solver.fingerprint().map(Into::into), ..Default::default() }];
        let timing = Timing { time_scale: 0.85, clock: Clock::Cpu };
        let conditions =
            Conditions { solver, time_limit: Some(2.5), timing, ..Conditions::default() };
        let mut written = cells(&conditions, 9);
        written.reverse();
        written[0] = written[0].replace(' ', "\u{a0}");
        assert_eq!(read(&written, &rows), conditions);
        let cut = read(&written[1..], &rows);
        assert!(cut.time_limit.is_none() && cut.solver.is_same(&conditions.solver));
        assert_eq!(cut.timing, timing);
        assert_eq!(cells(&conditions, 1), [""; 0]);
    }
}
