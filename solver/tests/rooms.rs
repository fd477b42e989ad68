//! Rooms played under the real rules.

use treant_solver::rng::Rng;
use treant_solver::rooms::routes::Routes;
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
