//! Breadth-first search on bitboards, a whole distance layer at a time.

mod lanes;
mod router;

pub use self::lanes::with_best_vectors;
pub(crate) use self::lanes::{ForestLanes, Lanes};
pub(crate) use self::router::Router;
