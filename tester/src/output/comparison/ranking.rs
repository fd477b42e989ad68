//! A ranking, and the figures of whole runs, as tables.

use anyhow::Result;
use treant_core::analysis::compare::{Overview, Ranking, Standing};
use treant_core::model::{Measure, Objective};
use treant_core::text::count;

use super::{narrowed, write_seeds, write_warnings};
use crate::output::document::{Format, Page, json};

pub fn render(ranking: &Ranking, format: Format) -> Result<String> {
    if format == Format::Json {
        return json(ranking);
    }
    let mut page = Page::new(format);
    let seeds = count(ranking.seeds, "shared seed") + &narrowed(&ranking.filter);
    let qualified = String::from_iter(ranking.qualifiers.iter().map(|it| format!("; {it}")));
    page.line(format!("Ranked on {seeds} by {}{qualified}", basis(ranking)));
    let row = |standing: &Standing| {
        let figure = standing.ranked_by.map_or("-".into(), |figure| ranking.measure.format(figure));
        let place = vec![
            standing.rank.to_string(),
            standing.run.label.clone(),
            figure,
            standing.bests.to_string(),
        ];
        [place, standing.run.cells()].concat()
    };
    let heading = match ranking.measure {
        Measure::Geometric => ">geometric".into(),
        measure => format!(">{}", measure.heading()),
    };
    let headings = [[">rank", "run", &heading, ">best on"], Overview::HEADINGS].concat();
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

fn basis(ranking: &Ranking) -> String {
    const FIELD: &str = "among these and the stored runs";
    let (share, best_sum) = match ranking.objective {
        Objective::Max => ("score / best score", "highest"),
        Objective::Min => ("best score / score", "lowest"),
    };
    match ranking.measure {
        Measure::Geometric => {
            "fewest failures, then the geometric mean ratio on the seeds that all passed".into()
        }
        Measure::Sum => format!("the {best_sum} sum of scores, failures counted"),
        Measure::Relative => format!("the mean of {share} {FIELD}, failures as 0"),
        Measure::Rank => format!("the mean rank score {FIELD}, failures as 0"),
    }
}
