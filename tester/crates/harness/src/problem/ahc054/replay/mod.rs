//! A case, played with one answer or two.

mod recording;

use anyhow::Result;
use serde::Serialize;
use treant_core::model::{CaseResult, Verdict};
use treant_core::text::grouped;
use treant_tools::{Case, Fault, Trace, target};

pub use self::recording::Recording;
use crate::problem::Answer;

/// One answer, played.
pub struct Playback {
    pub label: String,
    pub trace: Trace,
    /// Why it failed in its run, if the answer does not show that.
    failure: Option<String>,
}

/// A moment of a game that is worth a sentence.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "ahc054/types.ts"))]
pub struct Moment {
    pub turn: u32,
    text: String,
    /// The row and column of the treant to blame.
    pub cell: Option<[usize; 2]>,
    bad: bool,
}

/// One case, played with one answer or two.
pub struct Replay {
    pub case: Case,
    pub games: Vec<Playback>,
}

impl Replay {
    /// Plays each answer.
    pub fn new(case: &str, answers: &[Answer<'_>]) -> Result<Self> {
        let case = Case::parse(case)?;
        let games = answers.iter().map(|answer| Playback::new(&case, answer)).collect();
        Ok(Self { case, games })
    }

    /// The last turn of the longest game.
    pub fn last_turn(&self) -> u32 {
        self.games.iter().map(|game| game.trace.last_turn()).max().unwrap_or(0)
    }

    /// One line about the case.
    pub fn facts(&self) -> String {
        let (case, forest) = (&self.case, &self.case.forest);
        format!(
            "{0} × {0} · first trees {1} · flower at {2}, queue entry {3} of {4} · target {5}",
            forest.n,
            forest.trees.len(),
            forest.flower,
            grouped(case.flower_rank() + 1),
            grouped(case.queue.len()),
            grouped(target(case)),
        )
    }
}

impl Playback {
    fn new(case: &Case, answer: &Answer<'_>) -> Self {
        let trace = Trace::record(case, answer.text);
        let is_plain_from_answer = |row: &&CaseResult| {
            row.is_accepted() || (row.verdict == Verdict::WrongAnswer && trace.outcome.is_err())
        };
        let failure =
            answer.result.filter(|row| !is_plain_from_answer(row)).map(|row| match &row.reason {
                Some(reason) => format!("{}, {reason}", row.verdict),
                None => row.verdict.to_string(),
            });
        Self { label: answer.label.into(), trace, failure }
    }

    pub fn outcome(&self) -> String {
        match self.trace.outcome {
            Ok(score) if self.failure.is_none() => format!("Score {}", grouped(score)),
            _ => "Score 0".to_string(),
        }
    }

    /// The fault and the sight of the flower, in words.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        self.fault().into_iter().chain(self.sighting()).map(|moment| moment.text)
    }

    pub fn fault(&self) -> Option<Moment> {
        let trace = &self.trace;
        let foul = trace.outcome.as_ref().err();
        let mut turn = trace.last_turn();
        let mut cell = foul.and_then(|foul| foul.fault.cell());
        // The judge calls the fault only when the adventurer has run out of destinations.
        let closing =
            trace.cut_off_by.filter(|_| foul.is_some_and(|foul| foul.fault == Fault::CutOff));
        let text = match (&self.failure, closing) {
            (Some(failure), _) => format!("Failed in its run: {failure}"),
            (None, Some(treant)) => {
                let noticed = grouped(turn);
                (turn, cell) = (trace.planted_on[treant]?, closing);
                format!(
                    "Illegal on turn {}: the treant at {treant} cuts the flower off. No destination \
                     is left on turn {noticed}.",
                    grouped(turn)
                )
            }
            (None, None) => format!("Illegal on turn {}: {}.", grouped(turn), foul?.fault),
        };
        Some(Moment { turn, text, cell: cell.map(|cell| [cell.row(), cell.col()]), bad: true })
    }

    fn sighting(&self) -> Option<Moment> {
        let sighting = self.trace.sighting?;
        let turn = grouped(sighting.turn);
        let early = |lost: &str| {
            format!("early, by accident, on turn {turn}: {lost} still ahead of it in the queue")
        };
        let how = match sighting.destinations_lost {
            0 => format!("on turn {turn}: its turn in the queue had come"),
            1 => early("1 hidden cell was"),
            count => early(&format!("{} hidden cells were", grouped(count))),
        };
        let text = format!("The flower was seen {how}.");
        Some(Moment { turn: sighting.turn, text, cell: None, bad: sighting.destinations_lost > 0 })
    }
}
