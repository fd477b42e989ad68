//! The choice among the joint plantings of one turn.

use treant_tools::{Cell, Dir};

use super::situation::{Planting, Situation};

/// A ray is followed no further once this many sites were no better than those before. Sites that
/// cut cells off do not count: the good ones may all lie beyond a narrow neck.
const PATIENCE: usize = 2;
/// No planting may cut more empty cells off than this, whatever the network thinks of it.
const MOST_CUT_OFF: usize = 8;

#[derive(Clone, Copy)]
struct Trial {
    planting: Planting,
    cut_off: usize,
    /// `None` if it cuts too many cells off.
    worth: Option<f32>,
}

/// Improves one ray at a time until none can be improved, and returns the plantings that it tried
/// with their `worth`, the best first. There is always one.
pub fn ranked_plantings(
    situation: &Situation,
    mut worth: impl FnMut(&Planting) -> f32,
) -> Vec<(Planting, f32)> {
    let reachable = situation.floor.flood(situation.adventurer);
    let mut trials: Vec<Trial> = Vec::new();
    let mut try_out = |planting: Planting| {
        if let Some(&known) = trials.iter().find(|trial| trial.planting == planting) {
            return known;
        }
        let mut rest = reachable;
        planting.iter().flatten().for_each(|&site| rest.remove(site));
        let cut_off = (rest - rest.flood(situation.adventurer)).cells().count();
        let worth = if cut_off <= MOST_CUT_OFF { Some(worth(&planting)) } else { None };
        let trial = Trial { planting, cut_off, worth };
        trials.push(trial);
        trial
    };

    let choices: [Vec<Option<Cell>>; 4] =
        Dir::ALL.map(|dir| situation.sites(dir).map(Some).chain(Some(None)).collect());
    let mut best = try_out(std::array::from_fn(|ray| choices[ray].get(1).copied().flatten()));
    if best.worth.is_none() {
        best = try_out([None; 4]);
    }
    loop {
        let before = best.planting;
        for (ray, sites) in choices.iter().enumerate() {
            let (mut record, mut misses) = (None, 0);
            for &site in sites {
                let mut planting = best.planting;
                planting[ray] = site;
                let trial = try_out(planting);
                if trial.worth > best.worth {
                    best = trial;
                }
                if trial.worth > record {
                    (record, misses) = (trial.worth, 0);
                } else if trial.cut_off == 0 {
                    misses += 1;
                }
                if misses == PATIENCE {
                    break;
                }
            }
        }
        if best.planting == before {
            break;
        }
    }
    let mut ranking: Vec<(Planting, f32)> =
        trials.iter().filter_map(|trial| Some((trial.planting, trial.worth?))).collect();
    ranking.sort_by(|one, other| other.1.total_cmp(&one.1));
    ranking
}

#[cfg(test)]
mod tests {
    use treant_tools::Board;

    use super::*;

    /// A room of 30 cells at the end of a straight neck of five.
    fn bottle() -> Situation {
        let mut area = Board::rectangle(11, 6) - Board::rectangle(6, 6);
        (1..6).for_each(|row| area.insert(Cell::new(row, 2)));
        Situation::new(Cell::new(0, 2), &area, &Board::EMPTY, Default::default())
    }

    fn row_planted(planting: &Planting) -> usize {
        planting[Dir::Down as usize].map_or(99, Cell::row)
    }

    #[test]
    fn a_neck_is_never_blocked_even_if_that_seems_best() {
        let ranking = ranked_plantings(&bottle(), |planting| -(row_planted(planting) as f32));
        assert_eq!(row_planted(&ranking[0].0), 7);
    }

    #[test]
    fn the_best_site_is_found_beyond_a_neck() {
        let worth = |planting: &Planting| -(row_planted(planting).abs_diff(9) as f32);
        assert_eq!(row_planted(&ranked_plantings(&bottle(), worth)[0].0), 9);
    }
}
