//! How much a way of planting gets out of rooms.

use std::fmt;

use treant_solver::rng::Rng;
use treant_solver::rooms::effort::Effort;
use treant_solver::rooms::foresight::Foresight;
use treant_solver::rooms::network::Network;
use treant_solver::rooms::situation::Situation;
use treant_solver::rooms::value::Appraiser;

use crate::episode::{Harvest, Player, play};
use crate::shapes::Shape;

/// Plays as the solver does.
fn learned(network: &Network, effort: Effort) -> impl Player {
    let (mut appraiser, mut foresight) = (Appraiser::default(), Foresight::default());
    move |situation: &Situation| foresight.planting(&mut appraiser, network, situation, effort)
}

/// Plays with the look-ahead of a large forest.
pub fn with_foresight(network: &Network) -> impl Player {
    learned(network, Effort::USUAL)
}

/// Plays by the network's values alone.
pub fn greedy(network: &Network) -> impl Player {
    learned(network, Effort::PLAIN)
}

/// The harvest and the size of each room played.
pub struct Measurement(Vec<(Harvest, f64)>);

impl Measurement {
    /// Plays each room once.
    pub fn take(player: &mut impl Player, rooms: &[Shape], mut rng: Rng) -> Measurement {
        let one_room = |shape: &Shape| (play(shape, player, &mut rng), shape.area.len() as f64);
        Measurement(rooms.iter().map(one_room).collect())
    }

    /// A count for each cell of room, and its standard error.
    pub fn per_cell(&self, count: impl Fn(&Harvest) -> f64) -> (f64, f64) {
        let cells: f64 = self.0.iter().map(|(_, cells)| cells).sum();
        let ratio = self.0.iter().map(|(harvest, _)| count(harvest)).sum::<f64>() / cells;
        let residuals = self.0.iter().map(|(harvest, cells)| count(harvest) - ratio * cells);
        (ratio, residuals.map(|residual| residual * residual).sum::<f64>().sqrt() / cells)
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (all, all_error) = self.per_cell(|harvest| harvest.destinations);
        let (early, early_error) = self.per_cell(|harvest| harvest.before_flower);
        let (steps, _) = self.per_cell(|harvest| harvest.steps);
        let (worth, worth_error) = self.per_cell(|harvest| harvest.worth);
        write!(f, "{all:.4} ± {all_error:.4}  {early:.4} ± {early_error:.4}    {steps:5.2}")?;
        write!(f, "  {worth:.4} ± {worth_error:.4}")
    }
}
