//! AHC054's answers, shown as replays.

use std::path::Path;

use anyhow::Result;
use treant_tools::Case;

use super::replay::{Recording, Replay};
use super::{frame, read_answer, read_case};
use crate::problem::visualiser::Game;
use crate::problem::{Animation, Answer, Drawing, Visualiser};

pub struct Replayer;

impl Visualiser for Replayer {
    fn read_case(&self, path: &Path) -> Result<String> {
        text(&read_case(path)?)
    }

    fn read_answer(&self, path: &Path) -> Result<Vec<u8>> {
        read_answer(path)
    }

    fn generate(&self, seed: u64) -> Result<Option<String>> {
        text(&treant_gen::generate(seed)).map(Some)
    }

    fn draw(&self, _: u64, case: &str, answer: Answer<'_>) -> Result<Drawing> {
        let game = Replay::new(case, &[answer])?.games.remove(0);
        let score = game.trace.outcome.as_ref().map_or(0, |&moves| u64::from(moves));
        Ok(Drawing {
            picture: None,
            score: Some(score.into()),
            is_illegal: game.trace.outcome.is_err(),
            remarks: game.remarks().collect(),
            game: Some(Box::new(game)),
        })
    }

    fn animate(&self, case: &str, games: Vec<Game>) -> Result<Option<Animation>> {
        let games = games.into_iter().filter_map(|game| Some(*game.downcast().ok()?)).collect();
        let replay = Replay { case: Case::parse(case)?, games };
        Ok(Some(Animation {
            facts: replay.facts(),
            recording: serde_json::to_value(Recording::new(&replay))?,
            last_turn: replay.last_turn(),
            frame: Box::new(move |title, turn| frame::render(title, &replay, turn)),
        }))
    }
}

fn text(case: &Case) -> Result<String> {
    Ok(String::from_utf8(case.to_bytes())?)
}
