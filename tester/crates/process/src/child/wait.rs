//! Waiting for children, and holding them to their limits meanwhile.

use std::time::{Duration, Instant};

use super::{Child, TICK};
use crate::StopReason;
use crate::clock::{Lateness, Timekeeper};
use crate::sys::{self, Waitable};

/// A child's descendants are looked for once in this many ticks.
const TICKS_PER_SEARCH: u32 = 4;

impl Child<'_> {
    /// Waits for anything to happen, and enforces the limits. Says whether a plain `read`, which
    /// the pinning's alarm makes safe, brought output.
    pub(super) fn wait(&mut self) -> bool {
        let mut timeout = self.enforce_limits();
        if self.pinning.has_alarm() && self.stop.is_none() && self.pipes.is_only_output_due() {
            if self.pipes.await_output() {
                return true;
            }
            timeout = Duration::ZERO;
        }
        exchange(&mut [self], &[], timeout);
        false
    }

    /// Stops a child that has broken a limit. Returns how long it may be left alone.
    fn enforce_limits(&mut self) -> Duration {
        let now = Instant::now();
        if now >= self.next_tick {
            self.next_tick = now + TICK;
            self.tick();
        }
        let limit = self.timekeeper.as_ref().map_or(Some(self.limits.time), Timekeeper::wall_limit);
        let left = limit.map_or(TICK, |limit| limit.saturating_sub(now - self.started));
        if left.is_zero() {
            self.stop_for(Lateness::Limit);
        }
        if self.stop.is_some() { Duration::ZERO } else { TICK.min(left) }
    }

    fn stop_for(&mut self, lateness: Lateness) {
        if self.stop.is_none() {
            let starved = self.pipes.is_input_drained() && self.is_asleep();
            let slept = if let Lateness::Sleep(slept) = lateness { Some(slept) } else { None };
            self.stop = Some(StopReason::Time { starved, slept });
        }
    }

    fn tick(&mut self) {
        self.ticks += 1;
        // A timekeeper must find the real solver behind a wrapper, in a short case too.
        let is_early = self.timekeeper.is_some() && self.ticks < TICKS_PER_SEARCH;
        if is_early || self.ticks.is_multiple_of(TICKS_PER_SEARCH) {
            self.process.find_descendants();
        }
        if let Some(lateness) = self.timekeeper.as_mut().and_then(|it| it.look(&self.process)) {
            self.stop_for(lateness);
        }
        self.sample_memory();
        if self.supervisor.is_cancelled() {
            self.stop = Some(StopReason::Cancelled);
        } else if self.sampled_kib > Some(self.limits.memory_kib()) {
            self.stop = Some(StopReason::Memory);
        }
    }

    pub(super) fn sample_memory(&mut self) {
        self.sampled_kib = self.sampled_kib.max(self.process.memory_kib());
    }
}

/// Enforces the limits of several children, and waits up to `longest` for anything to happen to
/// them. Returns the place of the first of `others` that has come.
pub fn attend(
    children: &mut [&mut Child<'_>],
    others: &[Waitable<'_>],
    longest: Duration,
) -> Option<usize> {
    let timeouts = children.iter_mut().map(|child| child.enforce_limits());
    let timeout = timeouts.fold(longest, Duration::min);
    exchange(children, others, timeout)
}

/// Moves what can be moved within `timeout`, and notices the children that end.
pub(super) fn exchange(
    children: &mut [&mut Child<'_>],
    others: &[Waitable<'_>],
    mut timeout: Duration,
) -> Option<usize> {
    let mut awaited = Vec::with_capacity(4 * children.len() + others.len());
    for child in children.iter() {
        let exit_notice = child.process.exit_notice();
        awaited.extend(child.pipes.awaited());
        awaited.push(exit_notice.unwrap_or_default());
        if exit_notice.is_none() && child.pipes.is_leaving() {
            timeout = timeout.min(Duration::from_millis(1));
        }
    }
    awaited.extend(others);
    let ready = sys::wait_for_any(&awaited, timeout);
    for (child, &[output, errors, room, exit]) in children.iter_mut().zip(ready.as_chunks().0) {
        child.pipes.serve([output, errors, room]);
        if exit || (child.process.exit_notice().is_none() && child.process.has_ended()) {
            child.ended = Some(Instant::now());
            child.pipes.drain();
        }
    }
    ready[4 * children.len()..].iter().position(|&has_come| has_come)
}
