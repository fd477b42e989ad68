//! Turning the time that is left into the work that the rooms can afford, on this machine and with
//! this judge.

use std::time::Instant;

/// Each measure starts as if this much had been seen, so that one early stall does not decide it.
const FIRST_TURNS: f64 = 1000.0;
const FIRST_WORK: f64 = 20_000.0;
/// The seconds of a unit of work, until they are measured.
const USUAL_SECONDS: f64 = 1.4e-6;

/// Where the time of a game has gone so far.
pub struct Pace {
    start: Instant,
    turns: f64,
    work: f64,
    /// The seconds that the work took. The rest went on the judge and the pipes.
    thinking: f64,
}

impl Pace {
    /// That of a game that starts now.
    pub fn start() -> Pace {
        Pace { start: Instant::now(), turns: 0.0, work: 0.0, thinking: 0.0 }
    }

    /// Times one `turn`, which returns the work that it did.
    pub fn time(&mut self, turn: impl FnOnce(&Pace) -> f64) {
        let start = Instant::now();
        let work = turn(self);
        self.turns += 1.0;
        if work > 0.0 {
            self.work += work;
            self.thinking += start.elapsed().as_secs_f64();
        }
    }

    /// The work that fits in `seconds`, beside so many more `turns`.
    pub fn work_within(&self, seconds: f64, turns: f64) -> f64 {
        self.work_after(self.start.elapsed().as_secs_f64(), seconds, turns)
    }

    fn work_after(&self, elapsed: f64, seconds: f64, turns: f64) -> f64 {
        let each_turn = (elapsed - self.thinking) / (FIRST_TURNS + self.turns);
        let each_unit = (FIRST_WORK * USUAL_SECONDS + self.thinking) / (FIRST_WORK + self.work);
        (seconds - turns * each_turn) / each_unit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_machine_and_a_slow_judge_each_leave_less_work() {
        let work = |thinking: f64, waiting: f64| {
            let pace = Pace { turns: 1e6, work: 1e8, thinking, ..Pace::start() };
            (pace.work_after(thinking + waiting, 1.0, 10_000.0) / 1e4).round()
        };
        assert_eq!(work(100.0, 0.0), 100.0);
        assert_eq!(work(200.0, 0.0), 50.0);
        assert_eq!(work(100.0, 60.0), 40.0);
        assert!(work(100.0, 200.0) < 0.0);
    }
}
