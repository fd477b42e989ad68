//! A ranking, and the figures of whole runs, as tables.

use anyhow::Result;

use super::{narrowed, write_seeds, write_warnings};
use crate::analysis::compare::{Overview, Ranking, Standing};
use crate::model::{Measure, Objective};
use crate::output::document::{Format, Page, json};
use crate::util::text::{count, figure};

impl Ranking {
    pub fn render(&self, format: Format) -> Result<String> {
        if format == Format::Json {
            return json(self);
        }
        let mut page = Page::new(format);
        let seeds = count(self.seeds, "shared seed") + &narrowed(&self.filter);
        let qualified = String::from_iter(self.qualifiers.iter().map(|it| format!("; {it}")));
        page.line(format!("Ranked on {seeds} by {}{qualified}", self.basis()));
        let row = |standing: &Standing| {
            let figure =
                standing.ranked_by.map_or("-".into(), |figure| self.measure.format(figure));
            let place = vec![
                standing.rank.to_string(),
                standing.run.label.clone(),
                figure,
                standing.bests.to_string(),
            ];
            [place, standing.run.cells()].concat()
        };
        let heading = match self.measure {
            Measure::Geometric => ">geometric".into(),
            measure => format!(">{}", measure.heading()),
        };
        let headings = [[">rank", "run", &heading, ">best on"], Overview::HEADINGS].concat();
        page.table(&headings, self.ranking.iter().map(row));
        if self.is_reordered {
            page.line(
                "A run that beats another in a pair stands above it, whatever these figures say.",
            );
        }
        write_seeds(&mut page, "Left out, since some run lacks them", &self.left_out);
        write_warnings(&mut page, &self.warnings);
        Ok(page.finish())
    }

    fn basis(&self) -> String {
        const FIELD: &str = "among these and the stored runs";
        let (share, best_sum) = match self.objective {
            Objective::Max => ("score / best score", "highest"),
            Objective::Min => ("best score / score", "lowest"),
        };
        match self.measure {
            Measure::Geometric => {
                "fewest failures, then the geometric mean ratio on the seeds that all passed".into()
            }
            Measure::Sum => format!("the {best_sum} sum of scores, failures counted"),
            Measure::Relative => format!("the mean of {share} {FIELD}, failures as 0"),
            Measure::Rank => format!("the mean rank score {FIELD}, failures as 0"),
        }
    }
}

impl Overview {
    /// The headings of [`Overview::cells`], for [`Page::table`].
    pub const HEADINGS: [&str; 4] = [">cases", ">failures", ">mean score", ">ratio"];

    pub fn cells(&self) -> Vec<String> {
        self.cells_in(Measure::Geometric)
    }

    /// As [`Overview::HEADINGS`], with the measure's own figure in place of the ratio.
    pub fn headings_in(measure: Measure) -> Vec<String> {
        let counts = Self::HEADINGS[..3].iter().map(|heading| heading.to_string());
        counts.chain([format!(">{}", measure.heading())]).collect()
    }

    pub fn cells_in(&self, measure: Measure) -> Vec<String> {
        let headline = if measure == Measure::Geometric { self.ratio } else { self.figure };
        vec![
            self.cases.to_string(),
            self.failures.to_string(),
            self.mean_score.map_or("-".into(), figure),
            headline.map_or("-".into(), |headline| measure.format(headline)),
        ]
    }
}
