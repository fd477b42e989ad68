//! The strongest strategy: two rooms, the longest corridor between them, and pockets off it.

mod anneal;
mod appraisal;
mod corridor;
mod finish;
mod ledger;
mod moves;
mod pockets;
mod race;
mod risk;
mod room_shape;
mod sketch;
mod start;
mod window;

use treant_tools::Forest;

use self::corridor::Site;
pub use self::finish::Layout;
use crate::budget::Budget;
use crate::rng::Rng;
use crate::tuning::Tuning;

impl Layout {
    /// Searches for a layout. A tiny or crowded forest may have none.
    pub fn search(
        forest: &Forest,
        tuning: &Tuning,
        budget: &Budget,
        rng: &mut Rng,
    ) -> Option<Layout> {
        let site = Site::new(forest, tuning);
        let mut budget = *budget;
        let starts = start::starts(&site, &mut budget, rng);
        let corridor = race::race(starts, &budget, rng)?;
        Some(Layout::of(&corridor))
    }
}
