//! A contest's standings as a table.

use anyhow::Result;
use console::Style;
use treant_core::analysis::standings::{RankedEntrant, Standings};
use treant_core::text::{count, grouped};

use super::comparison::narrowed;
use super::document::{Document, Format, json};

/// A longer table is cut down to its top and the neighbours of each added run.
const WHOLE: usize = 30;
const TOP: usize = 10;
const NEIGHBOURS: usize = 2;

pub fn render(standings: &Standings, format: Format, in_full: bool) -> Result<String> {
    if format == Format::Json {
        return json(standings);
    }
    let places = &standings.standings;
    let mut page = Document::new(format);
    page.line(format!(
        "{} on {}{}, ranked by {}",
        count(places.len(), "entrant"),
        count(standings.cases, "case"),
        narrowed(&standings.filter),
        standings.kind
    ));
    let mut rows = Vec::new();
    let mut hidden = 0;
    let mut follows_a_row = true;
    for (row, place) in places.iter().enumerate() {
        let near = &places[row.saturating_sub(NEIGHBOURS)..places.len().min(row + NEIGHBOURS + 1)];
        let is_shown =
            in_full || places.len() <= WHOLE || row < TOP || near.iter().any(|near| near.added);
        if is_shown {
            rows.push(cells(place));
        } else if follows_a_row {
            rows.push(vec!["…".into()]);
        }
        hidden += usize::from(!is_shown);
        follows_a_row = is_shown;
    }
    page.table(&[">rank", "name", ">total", "?>best on", ">failures", ">not run"], rows);
    if hidden > 0 {
        page.line(format!("{} not shown; --all lists them", count(hidden, "entrant")));
    }
    for place in places.iter().filter(|place| place.added) {
        let mut line = format!("{} takes place {} of {}", place.name, place.rank, places.len());
        if let Some(rank) = place.rank_on_own_cases {
            let own = count(standings.cases - place.missing, "case");
            line += &format!(", or place {rank} on the {own} that it ran");
        }
        page.strong(line, Style::new());
    }
    page.warnings(&standings.warnings);
    Ok(page.finish())
}

fn cells(place: &RankedEntrant) -> Vec<String> {
    let total = place.total.value();
    vec![
        place.rank.to_string(),
        if place.added { format!("{} (added)", place.name) } else { place.name.clone() },
        if total.fract() == 0.0 { grouped(total) } else { grouped(format!("{total:.3}")) },
        grouped(place.bests),
        grouped(place.failures),
        grouped(place.missing),
    ]
}
