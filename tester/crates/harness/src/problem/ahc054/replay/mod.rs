//! A case, played with one answer or two.

mod recording;

use anyhow::Result;
use serde::Serialize;
use treant_core::text::grouped;
use treant_tools::{Case, Fault, Trace, target};

use super::frame;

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
#[cfg_attr(test, derive(ts_rs::TS), ts(export_to = "ahc054/types.ts"))]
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

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.sides.iter().map(|side| &*side.label)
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
        let trace = &self.trace;
        let foul = trace.outcome.as_ref().err();
        let mut turn = trace.last_turn();
        let mut cell = foul.and_then(|foul| foul.fault.cell());
        // The judge calls the fault only when the adventurer has run out of destinations.
        let closing =
            trace.cut_off_by.filter(|_| foul.is_some_and(|foul| foul.fault == Fault::CutOff));
        let text = match (&self.failure, closing) {
            (Some(failure), _) => format!("Failed in its run: {failure}."),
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
        Some(Event { turn, text, cell: cell.map(|cell| [cell.row(), cell.col()]), bad: true })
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
