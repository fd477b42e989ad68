//! Plain data that every later layer shares.

mod bests;
mod conditions;
mod features;
mod filter;
mod identity;
mod info;
mod limits;
mod measure;
mod metrics;
mod placement;
mod result;
mod run;
pub mod sheet;
mod timing;
mod warning;

pub use treant_seeds::{MAX_SEEDS, SeedList};

pub use self::bests::{Bests, Ground, PoolId, Rivals};
pub use self::conditions::{Conditions, Disparity, Role, Stop};
pub use self::features::Features;
pub use self::filter::Filter;
pub use self::identity::{Content, Fact, Identity, Mismatch};
pub use self::info::{Entry, Load, RunInfo, RunRecord, RunRequest, SolverInfo, Variables};
pub use self::limits::Limits;
pub use self::measure::{COLLAPSE, Measure};
pub use self::metrics::*;
pub use self::placement::{Host, Placement};
pub use self::result::*;
pub use self::run::{Run, RunEntry, StandIn, feature_names};
pub use self::timing::{Clock, Timing};
pub use self::warning::{Doubt, Warning};
