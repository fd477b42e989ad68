//! Plain data that every later layer shares.

mod bests;
mod conditions;
mod doubt;
mod features;
mod filter;
mod identity;
mod info;
mod limits;
pub mod measure;
mod placement;
mod result;
mod run;
pub mod sheet;
mod warning;

pub use treant_seeds::{MAX_SEEDS, SeedList};

pub use self::bests::*;
pub use self::conditions::{Conditions, Disparity, Role, Stop};
pub use self::doubt::Doubt;
pub use self::features::{Standing, case_features, standing_of};
pub use self::filter::Filter;
pub use self::identity::{Content, Fact, Identity, Mismatch};
pub use self::info::{Load, RunInfo, RunRecord, RunRequest, SolverInfo, Variables};
pub use self::limits::Limits;
pub use self::measure::*;
pub use self::placement::{Host, Placement};
pub use self::result::*;
pub use self::run::{Run, RunEntry, StandIn, feature_names};
pub use self::warning::Warning;
