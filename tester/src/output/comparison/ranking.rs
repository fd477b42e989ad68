//! A ranking, and the figures of whole runs, as tables.

use anyhow::Result;
use treant_core::analysis::compare::{Overview, RankedRun, Ranking};
use treant_core::model::Measure;
use treant_core::text::{count, grouped, listed};

use super::{Column, narrowed, shows_variables, write_columns};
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
    write_columns(columns(ranking, format), &mut page);
    if ranking.all_or_nothing && ranking.ranking.iter().any(|place| place.run.failures > 0) {
        page.line("One failed case voids a submission, so a run with any stands behind the rest.");
    }
    if ranking.is_reordered {
        page.line(
            "A run that beats another in a pair stands above it, whatever these figures say.",
        );
    }
    page.lines(listed("Left out, since some run lacks them", &ranking.left_out));
    page.warnings(&ranking.warnings);
    Ok(page.finish())
}

fn columns(ranking: &Ranking, format: Format) -> Vec<Column> {
    let Ranking { measure, seeds, ranking: places, .. } = ranking;
    let column = |heading: &str, cell: &dyn Fn(&RankedRun) -> String| {
        (heading.to_string(), places.iter().map(cell).collect())
    };
    let mut columns = vec![column(">rank", &|place| place.rank.to_string())];
    columns.push(column("~run", &|place| place.run.name.clone()));
    if shows_variables(format) && places.iter().any(|place| !place.run.variables.is_empty()) {
        columns.push(column("~variables", &|place| place.run.variables.clone()));
    }
    // The last column is the whole run's ratio, and two cannot have one heading.
    let heading = if measure.is_ratio() { measure.name() } else { measure.heading() };
    columns.push(column(&format!(">{heading}"), &|place| {
        place.ranked_by.map_or("-".into(), |figure| grouped(measure.format(figure)))
    }));
    columns.push(column("???>best on", &|place| grouped(place.bests)));
    let marks = ["???", "", "???", "???"];
    let headings = Overview::headings(Measure::Geometric).into_iter().zip(marks).enumerate();
    // The first is the number of cases, which the line above the table may give.
    let are_all_shared = places.iter().all(|place| place.run.cases == *seeds);
    for (number, (heading, mark)) in headings.skip(usize::from(are_all_shared)) {
        let cell = |place: &RankedRun| place.run.cells(Measure::Geometric).swap_remove(number);
        columns.push(column(&format!("{mark}{heading}"), &cell));
    }
    columns
}
