//! The columns of `scores.csv`, and their names.

use super::cell;

/// A column that is not a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixed {
    Seed,
    Score,
    Target,
    Ratio,
    Verdict,
    TimeMs,
    CpuMs,
    MemoryKib,
    CaseHash,
    Host,
    Solver,
    Reason,
    Objective,
    JudgeHash,
    GenHash,
    AnswerHash,
    Conditions,
}

/// The fixed columns in the order written. The features go before `host`.
pub const FIXED: [(Fixed, &str); 17] = [
    (Fixed::Seed, "seed"),
    (Fixed::Score, "score"),
    (Fixed::Target, "target"),
    (Fixed::Ratio, "ratio"),
    (Fixed::Verdict, "verdict"),
    (Fixed::TimeMs, "time_ms"),
    (Fixed::CpuMs, "cpu_ms"),
    (Fixed::MemoryKib, "memory_kib"),
    (Fixed::CaseHash, "case_hash"),
    (Fixed::Host, "host"),
    (Fixed::Solver, "solver"),
    (Fixed::Reason, "reason"),
    (Fixed::Objective, "objective"),
    (Fixed::JudgeHash, "judge_hash"),
    (Fixed::GenHash, "gen_hash"),
    (Fixed::AnswerHash, "answer_hash"),
    (Fixed::Conditions, "conditions"),
];

/// Goes before the name of a feature that would otherwise be taken for a fixed column.
const FEATURE_PREFIX: &str = "feature_";

impl Fixed {
    pub fn name(self) -> &'static str {
        FIXED[self as usize].1
    }

    /// The column that a heading names, however it is spelt: `time_ms`, `Time (ms)`, `timeMs`.
    pub fn named(heading: &str) -> Option<Self> {
        let found = FIXED.iter().find(|(_, name)| cell::letters(name).eq(cell::letters(heading)));
        found.map(|&(column, _)| column)
    }

    pub fn is_number(self) -> bool {
        use Fixed::*;
        matches!(self, Seed | Score | Target | Ratio | TimeMs | CpuMs | MemoryKib)
    }
}

fn shadows_fixed(name: &str) -> bool {
    Fixed::named(name.trim_start_matches(FEATURE_PREFIX)).is_some()
}

/// The heading under which a feature is written.
pub fn feature_heading(name: &str) -> String {
    if shadows_fixed(name) { format!("{FEATURE_PREFIX}{name}") } else { cell::guard(name).into() }
}

/// The feature that a heading names. A column with no name, such as pandas' index, is none.
pub fn feature_name(heading: &str) -> Option<String> {
    let name = heading.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_");
    let name = name.replace(char::is_control, "");
    let unprefixed = name.strip_prefix(FEATURE_PREFIX).filter(|name| shadows_fixed(name));
    let name = unprefixed.unwrap_or(&name);
    (!name.is_empty() && !name.starts_with("unnamed:")).then(|| name.to_string())
}
