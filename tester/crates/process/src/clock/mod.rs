//! Running a solver on another clock than the machine's, and noticing when that has not worked.

mod keeper;
mod program;
mod sightings;

use treant_core::model::{Clock, Timing};

pub(crate) use self::keeper::{Lateness, Timekeeper};
pub use self::program::names_variable;

/// Every solver gets the time scale in this variable. One that names it scales its own timer.
pub const VARIABLE: &str = "TESTER_TIME_SCALE";

/// What one start showed of a solver's way of telling the time. On the real clock, nothing.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Whether one of its programs names [`VARIABLE`].
    pub names_variable: bool,
    pub unreached: Option<Unreached>,
}

/// A solver that may have seen the real clock.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("cannot run the solver with {timing}: `{program}` {obstacle}\n{}", self.remedy())]
pub struct Unreached {
    pub timing: Timing,
    /// The name of its file.
    pub program: String,
    pub obstacle: Obstacle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error(
        "would see the real clock, which the tester can change only on 64-bit Linux with glibc"
    )]
    System,
    #[error("is linked statically, so the tester cannot change its clock")]
    Static,
    #[error("is written in Go, whose clock the tester cannot change")]
    Go,
    #[error("reads the processor's own counter (rdtsc), which the tester cannot change")]
    Counter,
    #[error("ran without the library that changes its clock, as after `env -i` or in 32 bits")]
    NotLoaded,
}

impl Unreached {
    fn remedy(&self) -> String {
        let own = format!(
            "have the solver multiply its time budget by the variable {VARIABLE}, if that is set"
        );
        let way = match self.obstacle {
            Obstacle::Static => "Link it without -static, or ",
            Obstacle::Counter => "Use the language's usual clock, or ",
            Obstacle::NotLoaded => "Keep LD_PRELOAD and TESTER_CLOCK in its environment, or ",
            Obstacle::System | Obstacle::Go => "Instead, ",
        };
        match self.timing.clock {
            Clock::Cpu => format!("{way}use `--clock wall`."),
            Clock::Wall => format!("{way}{own}. `--time-scale 1` runs it as it is."),
        }
    }
}
