//! One child's time on its own clock, and the limit on it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use treant_core::model::{Clock, Timing};

use super::sightings::Sightings;
use super::{Obstacle, Reach};
use crate::Launch;
use crate::sys::Process;
use crate::sys::clock::{self, Member};

/// On the CPU clock a solver may sleep for this much more than its limit at a stretch,
const SPARE_SLEEP: Duration = Duration::from_secs(1);
/// and for this many such stretches in all.
const STRETCHES: u32 = 10;
/// A solver that uses more CPU time than this between two looks has been awake.
const STIRRING: Duration = Duration::from_micros(100);

/// How a child has run out of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lateness {
    Limit,
    /// On the CPU clock, which stands while it sleeps.
    Sleep(Duration),
}

/// Keeps the time of a child that is not on the real clock.
pub struct Timekeeper {
    timing: Timing,
    /// The limit in real time, or in real CPU time.
    limit: Duration,
    /// The longest stretch of sleep.
    longest_sleep: Duration,
    has_library: bool,
    members: Arc<Mutex<Vec<Member>>>,
    sightings: Sightings,
    last_look: Instant,
    cpu: Duration,
    stretch: Duration,
    slept: Duration,
}

impl Timekeeper {
    /// Also gives the launch to start, if it needs another than `launch`.
    pub fn new(launch: &Launch, limit: Duration) -> (Self, Option<Launch>) {
        let timing = launch.timing;
        let time_scale = if launch.scales_itself { 1.0 } else { timing.time_scale };
        let needs_library = !Timing { time_scale, ..timing }.is_real();
        let preloaded = needs_library.then(|| clock::preloaded(launch, time_scale)).flatten();
        let real_limit = limit.mul_f64(timing.time_scale);
        let keeper = Self {
            timing,
            limit: real_limit,
            longest_sleep: limit.max(real_limit) + SPARE_SLEEP,
            has_library: preloaded.is_some(),
            members: Arc::default(),
            sightings: Sightings::new(launch, needs_library),
            last_look: Instant::now(),
            cpu: Duration::ZERO,
            stretch: Duration::ZERO,
            slept: Duration::ZERO,
        };
        (keeper, preloaded)
    }

    fn counts_cpu(&self) -> bool {
        self.timing.clock == Clock::Cpu && self.has_library
    }

    /// How long the child may really run. `None` on the CPU clock.
    pub fn wall_limit(&self) -> Option<Duration> {
        (!self.counts_cpu()).then_some(self.limit)
    }

    /// On the CPU clock, a way to read that clock while the child runs.
    pub fn stopwatch(&self, process: &Process<'_>) -> Option<impl Fn() -> Duration + Send + use<>> {
        let timing = self.counts_cpu().then_some(self.timing)?;
        let members = self.members.clone();
        *lock(&members) = clock::members(process);
        Some(move || timing.solver_time(lock(&members).iter().map(Member::cpu).sum()))
    }

    /// Call it often, since the CPU clock has no alarm.
    pub fn look(&mut self, process: &Process<'_>) -> Option<Lateness> {
        if !self.has_library {
            return None;
        }
        let members = clock::members(process);
        self.sightings.add(&members);
        if !self.counts_cpu() {
            return None;
        }
        let since = std::mem::replace(&mut self.last_look, Instant::now()).elapsed();
        let cpu: Duration = members.iter().map(Member::cpu).sum();
        let used = cpu.saturating_sub(self.cpu);
        let was_asleep = used < since / 2 && members.iter().all(Member::is_asleep);
        let asleep = if was_asleep { since - used } else { Duration::ZERO };
        self.slept += asleep;
        self.stretch = if was_asleep && used < STIRRING { self.stretch + since } else { asleep };
        self.cpu += used;
        *lock(&self.members) = members;
        if self.cpu > self.limit {
            Some(Lateness::Limit)
        } else if self.stretch > self.longest_sleep || self.slept > STRETCHES * self.longest_sleep {
            Some(Lateness::Sleep(self.slept))
        } else {
            None
        }
    }

    /// The child's time and its CPU time on its own clock, given the real ones.
    pub fn times(&self, wall: Duration, cpu: Duration) -> [Duration; 2] {
        // The system's figure leaves out the children that were never waited for.
        let cpu = cpu.max(self.cpu);
        [if self.counts_cpu() { cpu } else { wall }, cpu].map(|it| self.timing.solver_time(it))
    }

    pub fn reach(&self) -> Reach {
        self.sightings.reach((!self.has_library).then_some(Obstacle::System))
    }
}

fn lock(members: &Mutex<Vec<Member>>) -> MutexGuard<'_, Vec<Member>> {
    members.lock().unwrap_or_else(PoisonError::into_inner)
}
