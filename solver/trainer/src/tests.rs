//! The model against the real rules, and the players against one another.

use treant_solver::rng::Rng;
use treant_solver::rooms::network::Network;
use treant_solver::rooms::situation::Situation;
use treant_solver::rooms::{Policy, Room, rule};
use treant_solver::{Params, Plan};
use treant_tools::{Board, Case, Cell, Game};

use crate::episode::Player;
use crate::learn::Learner;
use crate::measure::{Measurement, greedy, with_foresight};
use crate::shapes::Shape;

fn destinations_per_cell(player: &mut impl Player, rooms: &[Shape]) -> f64 {
    Measurement::take(player, rooms, Rng::new(7)).per_cell(|harvest| harvest.destinations).0
}

fn small_rooms(count: usize) -> Vec<Shape> {
    let mut rng = Rng::new(5);
    (0..count).map(|_| Shape::random(&(50..=120), &mut rng)).collect()
}

/// The destinations in `area` that a real game draws.
fn destinations_drawn(case: &Case, plan: &Plan, area: &Board) -> usize {
    let room =
        |(door, area): &(Cell, Board)| Room::new(*door, area, &case.forest.trees, Policy::Learned);
    let mut rooms: Vec<Room> = plan.rooms().iter().map(room).collect();
    let mut plant: Vec<Cell> = plan.walls().cells().collect();
    let (mut game, mut drawn) = (Game::new(case), Board::EMPTY);
    while !game.is_over() {
        for room in &mut rooms {
            room.turn(game.adventurer().position(), game.adventurer().revealed(), &mut plant);
        }
        plant.drain(..).for_each(|cell| game.plant(cell).expect("a legal treant"));
        game.advance().expect("a way to the flower");
        game.adventurer().destination().into_iter().for_each(|cell| drawn.insert(cell));
    }
    (drawn & *area).len()
}

#[test]
fn the_model_gives_as_many_destinations_as_real_games() {
    const QUEUES: usize = 20;
    let params = Params::read(["--iterations=10".into()]).unwrap();
    let (mut rng, mut rooms, mut drawn) = (Rng::new(3), Vec::new(), 0);
    for mut case in (10_000..).map(treant_gen::generate).filter(|case| case.forest.n <= 25).take(8)
    {
        let plan = Plan::new(&case.forest, &params);
        if !plan.is_safe(&case.forest) || plan.rooms().len() < 2 {
            continue;
        }
        let main_rooms = &plan.rooms()[..2];
        let both = main_rooms.iter().fold(Board::EMPTY, |all, room| all | room.1);
        for _ in 0..QUEUES {
            rng.shuffle(&mut case.queue);
            // With the flower last, the game goes on until both rooms are used up.
            case.queue.sort_by_key(|&cell| cell == case.forest.flower);
            drawn += destinations_drawn(&case, &plan, &both);
            let trees = case.forest.trees;
            let stakes = Default::default();
            rooms.extend(main_rooms.iter().map(|&(door, area)| Shape {
                door,
                area,
                trees,
                stakes,
            }));
        }
    }
    let real = drawn as f64 / rooms.iter().map(|room| room.area.len()).sum::<usize>() as f64;
    let model = destinations_per_cell(&mut with_foresight(Network::trained()), &rooms);
    println!("destinations a cell: {real:.4} in real games, {model:.4} in the model");
    assert!((real / model - 1.0).abs() < 0.08);
}

#[test]
fn the_network_beats_the_rule_and_the_rule_beats_no_blocking() {
    let rooms = small_rooms(150);
    let open = destinations_per_cell(&mut |_: &Situation| [None; 4], &rooms);
    let rule = destinations_per_cell(&mut rule::planting, &rooms);
    let learned = destinations_per_cell(&mut with_foresight(Network::trained()), &rooms);
    assert!(rule > 1.2 * open && learned > 1.6 * rule, "{open}, {rule}, {learned}");
}

fn trained_for(episodes: usize, seed: u64) -> Learner {
    let mut learner = Learner::new(seed);
    for _ in 0..episodes {
        learner.episode();
    }
    learner
}

#[test]
fn a_short_run_learns_to_beat_the_rule() {
    let rooms = small_rooms(150);
    let learned = destinations_per_cell(&mut greedy(trained_for(600, 1).result()), &rooms);
    let rule = destinations_per_cell(&mut rule::planting, &rooms);
    assert!(learned > 1.2 * rule, "{learned} against {rule}");
}

#[test]
fn the_seed_decides_the_weights() {
    let weights = |seed| *trained_for(5, seed).result().weights();
    assert_eq!(weights(1), weights(1));
    assert_ne!(weights(1), weights(2));
}
