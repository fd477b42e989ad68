//! Joining the results of one solver from several files.

use anyhow::{Result, bail, ensure};
use treant_core::model::{CaseResult, Conditions, Role, Run, SharedText, same_case};

/// One run with every seed of `parts`. A seed may be in several if they agree on its case, verdict
/// and score; the first row is kept.
pub fn merge(parts: Vec<Run>) -> Result<Run> {
    let conditions = joined_conditions(&parts)?;
    let objective = parts.first().map(|part| part.objective).unwrap_or_default();
    let labels: Vec<String> = parts.iter().map(|part| part.label.clone()).collect();
    let numbered = parts.into_iter().enumerate();
    let mut rows: Vec<(usize, CaseResult)> = numbered
        .flat_map(|(part, run)| run.results.into_iter().map(move |result| (part, result)))
        .collect();
    rows.sort_by_key(|(_, result)| result.seed);
    for copies in rows.chunk_by(|(_, a), (_, b)| a.seed == b.seed) {
        for (place, (part, one)) in copies.iter().enumerate() {
            for (other_part, other) in &copies[place + 1..] {
                let (first, second, seed) = (&labels[*part], &labels[*other_part], one.seed);
                ensure!(
                    same_case(one, other),
                    "conflicting rows for seed {seed}: case_hash differs in {first} and {second}"
                );
                let [here, there] =
                    [one, other].map(|row| format!("{} {}", row.verdict, row.score));
                ensure!(
                    here == there,
                    "conflicting rows for seed {seed}: {here} in {first}, but {there} in {second}"
                );
            }
        }
    }
    rows.dedup_by(|(_, later), (_, kept)| {
        if later.seed == kept.seed {
            // A spreadsheet may have cost the first copy a hash.
            kept.case_hash = kept.case_hash.take().or(later.case_hash.take());
            kept.answer_hash = kept.answer_hash.or(later.answer_hash);
            kept.judge = kept.judge.take().or(later.judge.take());
        }
        later.seed == kept.seed
    });
    let [solver, generator] = [&conditions.solver, &conditions.generator]
        .map(|it| it.fingerprint().map(SharedText::from));
    let stamp = |(_, result): (_, CaseResult)| CaseResult {
        solver: result.solver.and(solver.clone()),
        generator: result.generator.and(generator.clone()),
        ..result
    };
    let results = rows.into_iter().map(stamp).collect();
    Ok(Run { label: labels.join(" + "), objective, results, conditions, ..Run::default() })
}

/// Fails unless the parts could be those of one run. One that states no conditions agrees with any.
fn joined_conditions(parts: &[Run]) -> Result<Conditions> {
    let mut joined = Conditions::default();
    for (place, part) in parts.iter().enumerate() {
        for role in Role::ALL.into_iter().filter(|&role| part.conditions.of(role).command.is_none())
        {
            let states = |row: &CaseResult| {
                [&row.solver, &row.judge, &row.generator][role as usize].is_some()
            };
            ensure!(!part.results.iter().any(states), "different {role}s in {}", part.label);
        }
        for earlier in &parts[..place] {
            let (first, second) = (&earlier.label, &part.label);
            if let Some(disparity) = earlier.conditions.disparities(&part.conditions).first() {
                bail!(disparity.between(first, second));
            }
        }
        joined.join(part.conditions.clone());
    }
    Ok(joined)
}
