//! A case, played with one answer or two.

mod recording;

use anyhow::Result;
use serde::Serialize;
use treant_tools::{Case, Trace};

use super::frame;
use crate::util::text::grouped;

/// What a solver wrote, and what to call it.
pub struct Answer {
    pub label: String,
    pub text: Vec<u8>,
    /// How its run judged it, if it failed there: the answer alone cannot show a timeout.
    pub failure: Option<String>,
}

impl Answer {
    /// As the answer of A, in place 0, or of B.
    pub fn lettered(self, place: usize) -> Self {
        Self { label: format!("{}: {}", ["A", "B"][place], self.label), ..self }
    }
}

/// One answer, played.
pub(super) struct Side {
    pub label: String,
    pub trace: Trace,
    failure: Option<String>,
}

/// A moment of a game that is worth a sentence.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "types.ts"))]
pub(super) struct Event {
    pub turn: u32,
    text: String,
    /// The row and column of the treant to blame.
    pub cell: Option<[usize; 2]>,
    bad: bool,
}

/// One case, played with one answer or two.
pub struct Replay {
    pub title: String,
    pub(super) case: Case,
    pub(super) sides: Vec<Side>,
}

impl Replay {
    /// Plays each answer.
    pub fn new(title: String, case: Case, answers: Vec<Answer>) -> Self {
        let sides = answers.into_iter().map(|answer| Side {
            label: answer.label,
            trace: Trace::record(&case, &answer.text),
            failure: answer.failure,
        });
        Self { title, sides: sides.collect(), case }
    }

    /// The picture of `turn`, as SVG.
    pub fn picture(&self, turn: u32) -> Result<String> {
        frame::render(self, turn)
    }

    /// The last turn of the longest game.
    pub fn last_turn(&self) -> u32 {
        self.sides.iter().map(|side| side.trace.last_turn()).max().unwrap_or(0)
    }

    /// How each game ended, for the terminal.
    pub fn summary(&self) -> String {
        let sides = self.sides.iter().flat_map(|side| {
            let events = side.events().map(|event| format!("  {event}\n"));
            std::iter::once(format!("{}: {}\n", side.label, side.outcome())).chain(events)
        });
        sides.collect()
    }

    /// What the player draws.
    pub fn recording(&self) -> impl Serialize + use<> {
        recording::Recording::new(self)
    }
}

impl Side {
    pub fn outcome(&self) -> String {
        match self.trace.outcome {
            Ok(score) if self.failure.is_none() => format!("Score {}", grouped(score)),
            _ => "Score 0".to_string(),
        }
    }

    /// The fault and the sight of the flower, in words.
    pub fn events(&self) -> impl Iterator<Item = String> {
        self.fault().into_iter().chain(self.sighting()).map(|event| event.text)
    }

    pub fn fault(&self) -> Option<Event> {
        let foul = self.trace.outcome.as_ref().err();
        let text = match &self.failure {
            Some(failure) => format!("Failed in its run: {failure}."),
            None => format!("Illegal on turn {}: {}.", grouped(foul?.turn), foul?.fault),
        };
        let cell = foul.and_then(|foul| foul.fault.cell()).map(|cell| [cell.row(), cell.col()]);
        Some(Event { turn: self.trace.last_turn(), text, cell, bad: true })
    }

    fn sighting(&self) -> Option<Event> {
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
        Some(Event { turn: sighting.turn, text, cell: None, bad: sighting.destinations_lost > 0 })
    }
}
