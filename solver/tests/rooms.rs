//! Rooms played under the real rules.

use treant_solver::rng::Rng;
use treant_solver::rooms::effort::Effort;
use treant_solver::rooms::foresight::Foresight;
use treant_solver::rooms::network::Network;
use treant_solver::rooms::routes::Routes;
use treant_solver::rooms::situation::Situation;
use treant_solver::rooms::value::Appraiser;
use treant_solver::rooms::{Policy, Room};
use treant_tools::{Board, Case, Cell, Forest, Game};

/// A forest whose rows from the fourth down are one room, behind a wall that is seen only bit by
/// bit. The first trees may seal parts of the room off. The flower is last in the queue.
fn walled_room(rng: &mut Rng) -> (Case, Cell, Board) {
    let n = 8 + rng.below(9);
    let (entrance, door, flower) = (Cell::new(0, n / 2), Cell::new(2, n / 2), Cell::new(1, 0));
    let inside = Board::rectangle(n, n);
    let area = inside - Board::rectangle(3, n);
    let density = 0.3 * rng.unit();
    let mut trees = inside - area - Board::rectangle(1, n);
    trees |= area.cells().filter(|_| rng.unit() < density).collect();
    for cell in [Cell::new(1, n / 2), door, flower] {
        trees.remove(cell);
    }
    let mut queue: Vec<Cell> = inside.cells().filter(|&cell| cell != entrance).collect();
    rng.shuffle(&mut queue);
    // Any of these would show him the flower and end the game.
    queue.sort_by_key(|cell| cell.row() < 3 && cell.col() < 2);
    (Case { forest: Forest { n, flower, trees }, queue }, door, area)
}

/// Plays to the end, checking every treant, and returns them all.
fn treants(case: &Case, door: Cell, area: &Board, policy: Policy) -> Vec<Cell> {
    let mut room = Room::new(door, area, &case.forest.trees, policy);
    let (mut game, mut planted) = (Game::new(case), Vec::new());
    while !game.is_over() {
        let (before, was_spent) = (planted.len(), room.is_spent());
        let position = game.adventurer().position();
        room.turn(position, game.adventurer().revealed(), &mut planted);
        for &cell in &planted[before..] {
            assert!(area.contains(cell) && !was_spent, "planted {}", cell);
            game.plant(cell).expect("a legal treant");
        }
        let floor = case.forest.inside() - *game.trees();
        assert!(floor.flood(position).contains(door), "he is cut off at {}", position);
        game.advance().expect("a way to the flower");
    }
    planted
}

#[test]
fn every_treant_is_legal() {
    let mut rng = Rng::new(1);
    for (policy, per_game) in
        [(Policy::Open, 0..1), (Policy::Rule, 5..99), (Policy::Learned, 5..99)]
    {
        let mut planted = 0;
        for _ in 0..100 {
            let (case, door, area) = walled_room(&mut rng);
            planted += treants(&case, door, &area, policy).len();
        }
        assert!(per_game.contains(&(planted / 100)), "{:?} planted {}", policy, planted);
    }
}

#[test]
fn a_game_is_played_the_same_way_twice() {
    let (case, door, area) = walled_room(&mut Rng::new(2));
    let planted = treants(&case, door, &area, Policy::Learned);
    assert!(!planted.is_empty());
    assert_eq!(planted, treants(&case, door, &area, Policy::Learned));
}

#[test]
fn a_room_with_no_floor_is_spent_from_the_start() {
    let door = Cell::new(1, 0);
    for area in [Board::EMPTY, Board::rectangle(1, 3)] {
        let (mut room, mut planted) = (Room::new(door, &area, &area, Policy::Learned), Vec::new());
        assert!(room.is_spent());
        room.turn(door, &Board::EMPTY, &mut planted);
        assert_eq!(planted, []);
    }
}

#[test]
fn routes_foretell_each_of_the_adventurers_steps() {
    let (mut rng, mut routes) = (Rng::new(3), Routes::default());
    for _ in 0..50 {
        let case = walled_room(&mut rng).0;
        let mut game = Game::new(&case);
        while !game.is_over() {
            let from = game.adventurer().position();
            game.advance().expect("a way to the flower");
            let adventurer = game.adventurer();
            let Some(destination) = adventurer.destination() else { continue };
            routes.search(from, case.forest.inside() - (*game.trees() & *adventurer.revealed()));
            let step = routes.first_steps()[routes.rank(destination)];
            assert_eq!(step.map(|dir| from.step(dir)), Some(adventurer.position()));
        }
    }
}

#[test]
fn floor_that_the_first_trees_seal_off_counts_as_trees() {
    let (door, area) = (Cell::new(0, 0), Board::rectangle(5, 4));
    let fence = Board::rectangle(3, 4) - Board::rectangle(2, 4);
    let situation = Situation::new(door, &area, &fence, Default::default());
    assert_eq!((situation.floor, situation.guesses.len()), (Board::rectangle(2, 4), 19));
}

#[test]
fn a_foreseen_turn_costs_less_than_a_new_one() {
    let (network, mut appraiser) = (Network::trained(), Appraiser::default());
    let area = Board::rectangle(9, 9);
    let mut situation = Situation::new(Cell::new(0, 3), &area, &Board::EMPTY, Default::default());
    let (mut foresight, mut routes) = (Foresight::default(), Routes::default());
    let effort = Effort { least_weight: 0.02, ..Effort::USUAL };
    let (mut kept, mut afresh) = (0.0, 0.0);
    for _ in 0..30 {
        Foresight::default().planting(&mut appraiser, network, &situation, effort);
        afresh += appraiser.take_work();
        let planting = foresight.planting(&mut appraiser, network, &situation, effort);
        kept += appraiser.take_work();
        situation.look(&planting, &mut routes);
        let sequels = situation.sequels(&routes).into_iter();
        situation = sequels.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap().1;
    }
    assert!(kept < 0.9 * afresh, "{} against {}", kept, afresh);
}

#[test]
fn one_turn_cannot_use_up_the_time_of_a_game() {
    let area = Board::rectangle(9, 9);
    let situation = Situation::new(Cell::new(0, 4), &area, &Board::EMPTY, Default::default());
    let mut appraiser = Appraiser::default();
    // A need as small as this asks for the deepest look-ahead.
    let effort = Effort::within(10_000.0, 1.0);
    Foresight::default().planting(&mut appraiser, Network::trained(), &situation, effort);
    assert!((300.0..2500.0).contains(&appraiser.work()), "{}", appraiser.work());
}
