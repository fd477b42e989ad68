//! A ranking, and the figures of whole runs, as tables.

use anyhow::Result;
use treant_core::analysis::compare::{Overview, RankedRun, Ranking};
use treant_core::model::Measure;
use treant_core::text::{count, listed};

use super::narrowed;
use crate::output::document::{Document, Format, json};

pub fn render(ranking: &Ranking, format: Format) -> Result<String> {
    if format == Format::Json {
        return json(ranking);
    }
    let mut page = Document::new(format);
    let seeds = count(ranking.seeds, "shared seed") + &narrowed(&ranking.filter);
    let qualified = String::from_iter(ranking.qualifiers.iter().map(|it| format!("; {it}")));
    let measure = ranking.measure;
    page.line(format!("Ranked on {seeds} by {}{qualified}", measure.basis(ranking.objective)));
    let row = |RankedRun { rank, ranked_by, bests, run, .. }: &RankedRun| {
        let figure = ranked_by.map_or("-".into(), |figure| measure.format(figure));
        let place = vec![rank.to_string(), run.label.clone(), figure, bests.to_string()];
        [place, run.cells(Measure::Geometric)].concat()
    };
    // The last column is the whole run's ratio, and two cannot have one heading.
    let heading =
        format!(">{}", if measure.is_ratio() { measure.name() } else { measure.heading() });
    let figures = Overview::headings(Measure::Geometric);
    let mut headings = vec![">rank", "run", &heading, ">best on"];
    headings.extend(figures.iter().map(String::as_str));
    page.table(&headings, ranking.ranking.iter().map(row));
    if ranking.is_reordered {
        page.line(
            "A run that beats another in a pair stands above it, whatever these figures say.",
        );
    }
    page.lines(listed("Left out, since some run lacks them", &ranking.left_out));
    page.warnings(&ranking.warnings);
    Ok(page.finish())
}
