//! What `tester tune` prints.

use anyhow::Result;
use console::Style;
use treant_core::text::{count, grouped, percent};
use treant_tune::assignments;
use treant_tune::search::{Bands, StudyOutcome};

use super::comparison::{brief, narrowed};
use super::document::{Document, Format, json};

const LEADERS_SHOWN: usize = 5;

/// `solver` is the NAME of the `[solvers.NAME]` that was tuned.
pub fn render(outcome: &StudyOutcome, format: Format, solver: Option<&str>) -> Result<String> {
    if format == Format::Json {
        return json(outcome);
    }
    let mut page = Document::new(format);
    let failed = outcome.trials.iter().filter(|trial| trial.failed).count();
    page.line(format!(
        "{}, {failed} failed. {} runs of the solver. Measure: {}.",
        count(outcome.trials.len(), "trial"),
        grouped(outcome.runs),
        outcome.measure
    ));
    write_leaders(outcome, &mut page);
    write_parameters(outcome, &mut page);
    write_bands(outcome, &mut page);
    let (Some(winner), Some(confirmation)) = (&outcome.winner, &outcome.confirmation) else {
        page.line(match outcome.winner {
            Some(_) => "The best trial is not confirmed.",
            None => "None beat the defaults.",
        });
        page.lines(outcome.warnings.iter().map(|warning| format!("Warning: {warning}.")));
        return Ok(page.finish());
    };
    let seeds = count(confirmation.pairs, "fresh seed");
    page.line(format!("Trial {} against the defaults, on {seeds}:", winner.number));
    let mut text = page.finish() + &brief(confirmation);
    if !outcome.confirmed {
        return Ok(text + "\nNot confirmed: keep the defaults, or try more seeds with --confirm.\n");
    }
    let only = narrowed(&outcome.filter);
    let table = solver.map_or("solver".into(), |name| format!("solvers.{}", toml_key(name)));
    text += &format!("\nConfirmed{only}. To keep it, add to tester.toml:\n\n[{table}.env]\n");
    Ok(text + &toml::to_string(&winner.setting)?)
}

fn write_leaders(outcome: &StudyOutcome, page: &mut Document) {
    let is_winner = |number| outcome.winner.as_ref().is_some_and(|winner| winner.number == number);
    let mut leaders = Vec::new();
    for trial in &outcome.trials {
        if let (Some(estimate), Some(interval)) = (trial.estimate, trial.interval) {
            leaders.push((is_winner(trial.number), estimate, interval, trial));
        }
    }
    leaders.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    let mut rows = Vec::new();
    for (_, estimate, [low, high], trial) in leaders.into_iter().take(LEADERS_SHOWN) {
        rows.push(vec![
            trial.number.to_string(),
            percent(estimate),
            format!("{} to {}", percent(low), percent(high)),
            trial.cases.to_string(),
            assignments(&trial.setting),
        ]);
    }
    if !rows.is_empty() {
        page.table(&[">trial", ">estimated gain", "95% interval", ">seeds", "setting"], rows);
    }
}

fn write_parameters(outcome: &StudyOutcome, page: &mut Document) {
    let mut parameters = Vec::from_iter(&outcome.parameters);
    parameters.sort_by(|a, b| b.loss.unwrap_or(0.0).total_cmp(&a.loss.unwrap_or(0.0)));
    let mut rows = Vec::new();
    for parameter in parameters {
        let effect = parameter.loss.map_or("no clear effect".into(), |loss| percent(-loss));
        rows.push(vec![parameter.name.clone(), effect]);
    }
    page.table(&["parameter", "with a random value in place of the best"], rows);
}

fn write_bands(outcome: &StudyOutcome, page: &mut Document) {
    match &outcome.bands {
        Some(Bands { feature, confirmed: true, bands, confirmation }) => {
            let seeds = count(confirmation.pairs, "fresh seed");
            let line = format!("The best setting differs by {feature}, confirmed on {seeds}.");
            page.strong(line, Style::new().green());
            let rows =
                bands.iter().map(|band| vec![band.condition.clone(), assignments(&band.setting)]);
            page.table(&["cases", "setting"], rows);
            let rival = &confirmation.baseline.label;
            page.line(format!("Together they gain {} over the {rival}.", confirmation.change));
        }
        Some(Bands { feature, .. }) => page.line(format!(
            "The best setting seemed to differ by {feature}, but fresh seeds did not confirm it."
        )),
        None if outcome.features.is_empty() => {}
        None => page.line(format!(
            "The search shows no sign that the best setting differs by {}.",
            outcome.features.join(" or ")
        )),
    }
    page.gap();
}

fn toml_key(name: &str) -> String {
    let is_bare =
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_bare { name.into() } else { toml::Value::from(name).to_string() }
}
