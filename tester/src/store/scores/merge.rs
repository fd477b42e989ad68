//! Joining the results of one solver from several files.

use anyhow::{Result, bail, ensure};

use super::cell::quoted;
use crate::model::{CaseResult, Run, same_case, same_hash};

/// One run with every seed of `parts`. A seed may be in several if they agree on its case, verdict
/// and score; the first row is kept.
pub fn merge(parts: Vec<Run>) -> Result<Run> {
    check_alike(&parts, "solvers", |result| result.solver.as_deref())?;
    check_alike(&parts, "judges", |result| result.judge.as_deref())?;
    check_alike(&parts, "generators", |result| result.generator.as_deref())?;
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
    rows.dedup_by_key(|(_, result)| result.seed);
    let results = rows.into_iter().map(|(_, result)| result).collect();
    Ok(Run { label: labels.join(" + "), objective, results, stored: None })
}

/// Fails if two rows have different fingerprints. A row with none agrees with any.
fn check_alike(
    parts: &[Run],
    programs: &str,
    fingerprint: fn(&CaseResult) -> Option<&str>,
) -> Result<()> {
    let mut stated = parts.iter().flat_map(|part| {
        part.results.iter().filter_map(|result| Some((&part.label, fingerprint(result)?)))
    });
    let Some((first_label, first)) = stated.next() else { return Ok(()) };
    if let Some((label, other)) = stated.find(|(_, other)| !same_hash(first, other)) {
        let (first, other) = (quoted(first), quoted(other));
        bail!("different {programs}: {first} in {first_label}, but {other} in {label}");
    }
    Ok(())
}
