//! Telling the user what `init` found, and on what evidence.

use treant_core::text::quote;
use treant_harness::config::FILE;

use super::draft::Draft;
use super::facts::Facts;
use super::paths;
use super::rehearsal::Rehearsal;

pub fn account(draft: &Draft, facts: &Facts, rehearsal: &Rehearsal) -> String {
    let Facts { objective, measure, time_limit, identity, conflict } = facts;
    let assumed = |is_assumed| if is_assumed { " (assumed)" } else { "" };
    let kind = if draft.calls.is_interactive { "interactive" } else { "batch" };
    let judge = quote(&draft.calls.judge);
    let cases = draft.in_dir.as_deref().map_or("in".into(), paths::word);
    let missing = match draft.calls.generator {
        Some(_) => "missing ones are made with the contest's gen",
        None => "there is no gen to make more",
    };
    let names = draft.features.0.join(", ");
    let features = match &draft.features_source {
        _ if names.is_empty() => "none; name them with `features`".into(),
        Some(source) => format!("{names} (from {})", source.display()),
        None => names,
    };
    let rows = [
        ("Contest", identity.as_ref().map(|found| format!("{} (from {})", found.name, found.clue))),
        ("Problem", Some(format!("{kind}, judged by {judge}{}", assumed(draft.is_judge_assumed)))),
        (
            "Solver",
            Some(format!("{}{}", draft.solver.description, assumed(draft.solver.is_assumed))),
        ),
        ("Cases", Some(format!("{cases}/; {missing}"))),
        (
            "Objective",
            Some(format!("{}{}", objective.value.name().to_string(), objective.evidence)),
        ),
        ("Measure", Some(format!("{}{}", measure.value.name().to_string(), measure.evidence))),
        ("Time limit", Some(format!("{} s{}", time_limit.value, time_limit.evidence))),
        ("Features", Some(features)),
        ("Check", rehearsal.success.clone()),
    ];
    let mut text = String::new();
    for (name, value) in rows {
        text.extend(value.map(|value| format!("{name:<12}{value}\n")));
    }
    text.push('\n');
    for note in draft.notes.iter().chain(&draft.solver.notes).chain(conflict) {
        text += &format!("{note}\n");
    }
    if !draft.assumptions(facts).is_empty() {
        text += "Runs will warn of what is assumed until you correct it or delete its line under [assumed].\n";
    }
    text + &match &rehearsal.trouble {
        Some(trouble) => format!("Wrote {FILE}.\n\n{trouble}\n"),
        None => format!("Wrote {FILE}. Next: tester run\n"),
    }
}
