//! A case and its answers, as the player draws them. `web/src/types.ts` describes the JSON.

use anyhow::Result;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use treant_tools::{Case, Cell, CellMap, Dir, Sighting, Trace, target};

use super::frame;
use crate::util::text::grouped;

const STEP_DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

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

    fn number(&self, cell: Cell) -> usize {
        cell.row() * self.case.forest.n + cell.col()
    }

    /// Three steps to a character. Even a new 1,000-step route from every cell stays under 1 MB.
    fn path(&self, cells: &[Cell]) -> Value {
        let direction = |pair: &[Cell]| {
            Dir::ALL.iter().take_while(|&&dir| pair[0].step(dir) != pair[1]).count()
        };
        let directions: Vec<usize> = cells.windows(2).map(direction).collect();
        let digit = |three: &[usize]| three.iter().rfold(0, |digit, dir| digit << 2 | dir);
        let steps: String =
            directions.chunks(3).map(|three| char::from(STEP_DIGITS[digit(three)])).collect();
        json!({ "start": self.number(cells[0]), "length": directions.len(), "steps": steps })
    }

    fn turns(&self, by_cell: &CellMap<Option<u32>>) -> Vec<i64> {
        self.case.forest.inside().cells().map(|cell| by_cell[cell].map_or(-1, i64::from)).collect()
    }

    fn side(&self, side: &Side) -> Value {
        let trace = &side.trace;
        let plans = trace.plans.iter().map(|plan| {
            let route = self.path(&plan.route);
            json!({ "turn": plan.turn, "queueTaken": plan.queue_taken, "route": route })
        });
        let sighting = trace.sighting.map(|sighting| {
            let early = sighting.destinations_lost > 0;
            json!({ "turn": sighting.turn, "early": early, "text": describe(sighting) })
        });
        let fault = side.fault().map(|text| {
            let cell = trace.outcome.as_ref().err().and_then(|foul| foul.fault.cell());
            let cell = cell.map(|cell| self.number(cell));
            json!({ "turn": trace.last_turn(), "cell": cell, "text": text })
        });
        json!({
            "label": side.label,
            "outcome": side.outcome(),
            "lastTurn": trace.last_turn(),
            "walk": self.path(&trace.walk),
            "revealedOn": self.turns(&trace.revealed_on),
            "plantedOn": self.turns(&trace.planted_on),
            "plans": plans.collect::<Value>(),
            "sighting": sighting,
            "fault": fault,
        })
    }
}

impl Serialize for Replay {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (case, forest) = (&self.case, &self.case.forest);
        let facts = format!(
            "{0} × {0} · first trees {1} · flower at {2}, queue entry {3} of {4} · target {5}",
            forest.n,
            forest.trees.len(),
            forest.flower,
            grouped(case.flower_rank() + 1),
            grouped(case.queue.len()),
            grouped(target(case)),
        );
        let replay = json!({
            "title": self.title,
            "facts": facts,
            "n": forest.n,
            "flower": self.number(forest.flower),
            "flowerRank": case.flower_rank(),
            "trees": forest.trees.cells().map(|cell| self.number(cell)).collect::<Value>(),
            "sides": self.sides.iter().map(|side| self.side(side)).collect::<Value>(),
        });
        replay.serialize(serializer)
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
        self.fault().into_iter().chain(self.trace.sighting.map(describe))
    }

    fn fault(&self) -> Option<String> {
        let failure = self.failure.as_ref().map(|failure| format!("Failed in its run: {failure}."));
        failure.or_else(|| {
            let foul = self.trace.outcome.as_ref().err()?;
            Some(format!("Illegal on turn {}: {}.", grouped(foul.turn), foul.fault))
        })
    }
}

fn describe(sighting: Sighting) -> String {
    let turn = grouped(sighting.turn);
    let lost = match sighting.destinations_lost {
        0 => return format!("The flower was seen on turn {turn}: its turn in the queue had come."),
        1 => "1 hidden cell was".to_string(),
        count => format!("{} hidden cells were", grouped(count)),
    };
    format!(
        "The flower was seen early, by accident, on turn {turn}: {lost} still ahead of it in the queue."
    )
}
