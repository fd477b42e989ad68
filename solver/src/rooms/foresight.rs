//! Settling close calls by looking at the adventurer's next moves, and the best answers to them.
//!
//! A line of play has a *weight*: 1 at first, and less for each move, for each unlikely move, and
//! for each planting that is not the best. Lines are followed while they weigh enough.

use super::effort::Effort;
use super::network::Network;
use super::situation::{Planting, Situation};
use super::value::{Appraiser, Gain};

/// The most plantings of one turn that are looked into.
const FINALISTS: usize = 6;
/// A planting whose worth falls this far short of the best has no weight.
const MARGIN: f32 = 0.3;
/// The weight that a line keeps with each move.
const FADE: f32 = 0.45;
/// The share of the deeper estimate. The two have errors of their own, so a blend beats either.
const TRUST: f32 = 0.9;

/// Looks ahead through one room, and keeps what it has found for the next turn.
#[derive(Clone, Default)]
pub struct Foresight {
    sequels: Vec<Turn>,
}

impl Foresight {
    /// The best planting that `effort` finds.
    pub fn planting(
        &mut self,
        appraiser: &mut Appraiser,
        network: &Network,
        situation: &Situation,
        effort: Effort,
    ) -> Planting {
        let is_now = |turn: &Turn| {
            let foreseen = &turn.situation;
            situation.adventurer != situation.door
                && (foreseen.adventurer, foreseen.unseen, foreseen.floor)
                    == (situation.adventurer, situation.unseen, situation.floor)
        };
        let foreseen = self.sequels.drain(..).find(is_now);
        if !situation.offers_a_choice() {
            self.sequels = foreseen.map_or_else(Vec::new, Turn::into_sequels);
            return [None; 4];
        }
        let mut search = Search { appraiser, network };
        let mut turn = foreseen.unwrap_or_else(|| search.turn(1.0, situation.clone()));
        // Going deeper by stages drops a planting that a shallow look shows to be bad.
        let mut stage = 1.0;
        while stage > effort.least_weight && search.appraiser.work() < effort.most_work {
            stage = effort.least_weight.max(stage / 2.0);
            let rival = turn.choices.get(1).map_or(0.0, |second| turn.closeness(second));
            search.deepen(&mut turn, 1.0, rival, stage);
        }
        let planting = turn.choices[0].planting;
        self.sequels = turn.into_sequels();
        planting
    }
}

/// A turn that may come.
#[derive(Clone)]
struct Turn {
    /// The chance of the move that leads to it.
    chance: f32,
    situation: Situation,
    /// The best first.
    choices: Vec<Choice>,
}

#[derive(Clone)]
struct Choice {
    planting: Planting,
    /// The network's figure.
    estimate: f32,
    /// The same, corrected by what lies ahead.
    worth: f32,
    /// The planting's gain and the turns that may follow, once it has been looked into.
    ahead: Option<(Gain, Vec<Turn>)>,
}

impl Turn {
    /// The share of a line's weight that goes on through `choice`.
    fn closeness(&self, choice: &Choice) -> f32 {
        let near = (1.0 - (self.choices[0].worth - choice.worth) / MARGIN).max(0.0);
        near * near * near
    }

    /// The turns known to follow the best planting.
    fn into_sequels(mut self) -> Vec<Turn> {
        self.choices.swap_remove(0).ahead.map_or_else(Vec::new, |(_, sequels)| sequels)
    }
}

struct Search<'a> {
    appraiser: &'a mut Appraiser,
    network: &'a Network,
}

impl Search<'_> {
    fn turn(&mut self, chance: f32, situation: Situation) -> Turn {
        let ranking = self.appraiser.ranking(self.network, &situation);
        let choice = |(planting, worth)| Choice { planting, estimate: worth, worth, ahead: None };
        let choices = ranking.into_iter().take(FINALISTS).map(choice).collect();
        Turn { chance, situation, choices }
    }

    /// Follows the lines through `turn`, which reach it with `weight`. No choice counts as closer
    /// than `closest`: the best of this turn's plantings matters only as much as its rival does.
    fn deepen(&mut self, turn: &mut Turn, weight: f32, closest: f32, least: f32) {
        let weigh = |choice: &Choice| weight * turn.closeness(choice).min(closest);
        let weights: Vec<f32> =
            turn.choices.iter().map(weigh).take_while(|&w| w >= least).collect();
        let situation = &turn.situation;
        for (choice, weight) in turn.choices.iter_mut().zip(weights) {
            let planting = &choice.planting;
            let (gain, sequels) =
                choice.ahead.get_or_insert_with(|| self.ahead(situation, planting));
            if sequels.is_empty() {
                continue;
            }
            let mut ahead = situation.stakes.step;
            for next in sequels {
                self.deepen(next, weight * next.chance * FADE, 1.0, least);
                ahead += next.chance * next.choices[0].worth;
            }
            choice.worth = choice.estimate + TRUST * (gain.worth(ahead) - choice.estimate);
        }
        turn.choices.sort_by(|one, other| other.worth.total_cmp(&one.worth));
    }

    fn ahead(&mut self, situation: &Situation, planting: &Planting) -> (Gain, Vec<Turn>) {
        let mut after = situation.clone();
        let gain = self.appraiser.look(&mut after, planting);
        if after.guesses.is_empty() {
            return (gain, Vec::new());
        }
        let sequels = after.sequels(&self.appraiser.survey.trip.routes);
        (gain, sequels.into_iter().map(|(chance, next)| self.turn(chance, next)).collect())
    }
}
