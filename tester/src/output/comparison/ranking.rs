//! A ranking, and the figures of whole runs, as tables.

use anyhow::Result;
use treant_core::analysis::compare::{Overview, RankedRun, Ranking};
use treant_core::model::Measure;
use treant_core::text::count;

use super::{narrowed, write_seeds, write_warnings};
use crate::output::document::{Document, Format, json};

pub fn render(ranking: &Ranking, format: Format) -> Result<String> {
    if format == Format::Json {
        return json(ranking);
    }
    let mut page = Document::new(format);
    let seeds = count(ranking.seeds, "shared seed") + &narrowed(&ranking.filter);
    let qualified = String::from_iter(ranking.qualifiers.iter().map(|it| format!("; {it}")));
    page.line(format!(
        "Ranked on {seeds} by {}{qualified}",
        ranking.measure.basis(ranking.objective)
    ));
    let row = |ranked: &RankedRun| {
        let figure = ranked.ranked_by.map_or("-".into(), |figure| ranking.measure.format(figure));
        let place = vec![
            ranked.rank.to_string(),
            ranked.run.label.clone(),
            figure,
            ranked.bests.to_string(),
        ];
        [place, ranked.run.cells(Measure::Geometric)].concat()
    };
    // The last column is the whole run's ratio, and two cannot have one heading.
    let measure = ranking.measure;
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
    write_seeds(&mut page, "Left out, since some run lacks them", &ranking.left_out);
    write_warnings(&mut page, &ranking.warnings);
    Ok(page.finish())
}
