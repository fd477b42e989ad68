//! The rules of AHC054 (Treant's Forest) and the grid searches behind them.
//!
//! A [`Case`] is a [`Forest`] and a hidden queue of destinations. A [`Game`] plays one, turn by
//! turn; [`protocol`] is what judge and solver say to each other; [`replay`] scores a saved answer;
//! [`target`] estimates what a case has to offer.
//!
//! ```
//! use treant_tools::{replay, target, Case};
//!
//! let case = Case::parse("2 1 0\n..\n..\n0 0\n1 1\n1 0\n")?;
//! assert_eq!(replay(&case, b"-1\n"), Ok(2));
//! assert_eq!(target(&case), 4);
//! # Ok::<(), treant_tools::ParseError>(())
//! ```
#![warn(missing_docs)]

mod adventurer;
pub mod board;
mod case;
mod fault;
mod game;
pub mod grid;
pub mod maze;
pub mod protocol;
mod referee;
mod search;
mod target;
mod text;
mod trace;

pub use self::adventurer::Adventurer;
pub use self::board::Board;
pub use self::case::{Case, Forest, MAX_N};
pub use self::fault::{Fault, Foul};
pub use self::game::Game;
pub use self::grid::{Cell, CellMap, Dir};
pub use self::referee::{Referee, replay};
// Public for the solver's sake alone.
#[doc(hidden)]
pub use self::search::with_best_vectors;
pub use self::target::target;
pub use self::text::ParseError;
pub use self::trace::{Plan, Sighting, Trace};
