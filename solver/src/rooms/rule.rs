//! Blocking by a fixed rule: the baseline that the network is measured against.

use treant_tools::Dir;

use super::situation::{Planting, Situation};

/// On each ray, the first site that is two or more cells away and cuts no other cell off.
pub fn planting(situation: &Situation) -> Planting {
    let adventurer = situation.adventurer;
    let mut reachable = situation.floor.flood(adventurer);
    Dir::ALL.map(|dir| {
        situation.sites(dir).filter(|site| site.manhattan(adventurer) > 1).find(|&site| {
            let mut rest = reachable;
            rest.remove(site);
            let is_harmless = rest.flood(adventurer) == rest;
            if is_harmless {
                reachable = rest;
            }
            is_harmless
        })
    })
}
