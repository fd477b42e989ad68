//! The bitboard rules against the naive ones, on seeded random inputs.

mod naive;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use treant_tools::maze::Maze;
use treant_tools::{Board, Case, Cell, Fault, Forest, Game, protocol, replay, target};

/// Unlike the contest's, these forests may have parts that cannot be reached.
fn random_case(n: usize, density: f64, rng: &mut Pcg32) -> Case {
    let mut forest = Forest { n, flower: Cell::default(), trees: Board::EMPTY };
    let entrance = forest.entrance();
    let mut queue: Vec<Cell> = forest.inside().cells().filter(|&cell| cell != entrance).collect();
    loop {
        forest.trees = queue.iter().copied().filter(|_| rng.gen_bool(density)).collect();
        forest.flower = *queue.choose(rng).unwrap();
        if forest.floor().flood(entrance).contains(forest.flower) {
            queue.shuffle(rng);
            return Case { forest, queue };
        }
    }
}

fn sides() -> impl Strategy<Value = usize> {
    prop_oneof![12 => 2..16usize, 1 => 38..=40usize]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(54),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_turn_matches(n in sides(), density in 0.0..0.4, eagerness in 0.0..0.3, seed: u64) {
        let mut rng = Pcg32::seed_from_u64(seed);
        let case = random_case(n, density, &mut rng);
        let (mut game, mut oracle) = (Game::new(&case), naive::Game::new(&case));
        while !game.is_over() {
            for cell in case.forest.inside().cells().filter(|cell| cell.manhattan(oracle.position) < 3) {
                let is_free = !oracle.revealed.contains(&cell) && !oracle.trees.contains(&cell);
                if rng.gen_bool(eagerness) {
                    let is_legal = is_free && cell != case.forest.flower;
                    prop_assert_eq!(game.plant(cell).is_ok(), is_legal);
                    oracle.trees.extend(Some(cell).filter(|_| is_legal));
                }
            }
            let Some(seen) = oracle.advance() else {
                prop_assert_eq!(game.advance(), Err(Fault::CutOff));
                break;
            };
            prop_assert_eq!(game.advance(), Ok(()));
            prop_assert_eq!(game.adventurer().last_seen(), &seen[..]);
            prop_assert_eq!(game.adventurer().position(), oracle.position);
            prop_assert_eq!(game.adventurer().destination(), oracle.destination);
        }
    }

    #[test]
    fn targets_match(n in sides(), density in 0.0..0.4, seed: u64) {
        let case = random_case(n, density, &mut Pcg32::seed_from_u64(seed));
        prop_assert_eq!(target(&case) as usize, naive::target(&case));
    }

    #[test]
    fn floods_match(n in 2..10usize, density in 0.0..0.5, seed: u64) {
        let forest = random_case(n, density, &mut Pcg32::seed_from_u64(seed)).forest;
        let (floor, start) = (forest.floor(), forest.flower);
        let toll = |cell| floor.contains(cell).then_some(1);
        let reached = floor.cells().filter(|&goal| naive::route(n, start, goal, toll).is_some());
        prop_assert_eq!(floor.flood(start), reached.collect());
    }

    #[test]
    fn mazes_match(height in 1..=50usize, width in 2..=50usize, seed: u64) {
        let mut rng = Pcg32::seed_from_u64(seed);
        let marks = b"....................########abcdefABCDEFABCDEFABCDEF";
        let mut cells: Vec<u8> = (2..height * width).map(|_| *marks.choose(&mut rng).unwrap()).collect();
        cells.extend(b"01");
        cells.shuffle(&mut rng);
        let rows: Vec<Vec<u8>> = cells.chunks(width).map(<[u8]>::to_vec).collect();
        let text = [format!("{height} {width}\n").into_bytes(), rows.join(&b'\n')].concat();
        prop_assert_eq!(Maze::parse(text).unwrap().fewest_moves(), naive::maze_moves(&rows));
    }

    #[test]
    fn what_is_written_reads_back(n in sides(), seed: u64) {
        let case = random_case(n, 0.2, &mut Pcg32::seed_from_u64(seed));
        prop_assert_eq!(&Case::parse(case.to_bytes()).unwrap(), &case);

        let (mut game, mut sent, mut seen) = (Game::new(&case), Vec::new(), Vec::new());
        game.advance().unwrap();
        case.forest.write(&mut sent);
        protocol::write_turn(&mut sent, game.adventurer());
        let mut input = &sent[..];
        prop_assert_eq!(&protocol::read_forest(&mut input).unwrap(), &case.forest);
        let position = protocol::read_turn(&mut input, n, &mut seen).unwrap();
        prop_assert_eq!(position, Some(game.adventurer().position()));
        prop_assert_eq!(&seen[..], game.adventurer().last_seen());
        prop_assert_eq!(protocol::read_turn(&mut input, n, &mut seen).unwrap(), None);
    }

    #[test]
    fn damaged_files_are_refused_or_playable(seed: u64, place: prop::sample::Index, byte: u8) {
        let mut text = random_case(6, 0.2, &mut Pcg32::seed_from_u64(seed)).to_bytes();
        let place = place.index(text.len());
        prop_assert!(place + 1 == text.len() || Case::parse(&text[..place]).is_err());
        text[place] = byte;
        if let Ok(case) = Case::parse(&text) {
            prop_assert!(replay(&case, b"-1").is_ok());
        }
    }
}
