//! Waiting for children, and holding them to their limits meanwhile.

use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use super::{Child, TICK};
use crate::Stop;
use crate::sys::{self, Alarm, PollFlags};

/// Finding a group's members means listing every process, so it is done once in this many ticks.
const TICKS_PER_CENSUS: u32 = 4;

/// Something besides a child that [`attend`] can wait to read.
pub type Readable<'a> = Option<&'a dyn AsFd>;

impl Child<'_> {
    /// Waits for anything to happen, and enforces the limits. Says whether a plain `read`, which
    /// an `alarm` makes safe, brought output.
    pub(super) fn wait(&mut self, alarm: Option<&Alarm>) -> bool {
        let mut timeout = self.enforce_limits();
        if let Some(alarm) =
            alarm.filter(|_| self.stop.is_none() && self.pipes.is_only_output_due())
        {
            if self.pipes.await_output(alarm) {
                return true;
            }
            timeout = Duration::ZERO;
        }
        exchange(&mut [self], &[], timeout);
        false
    }

    /// Stops a child that has broken a limit. Returns how long it may be left alone.
    fn enforce_limits(&mut self) -> Duration {
        let (now, deadline) = (Instant::now(), self.started + self.limits.time);
        if now >= self.next_tick {
            self.next_tick = now + TICK;
            self.tick();
        }
        if now >= deadline && self.stop.is_none() {
            let starved = self.pipes.is_input_drained() && self.is_asleep();
            self.stop = Some(Stop::Time { starved });
        }
        if self.stop.is_some() { Duration::ZERO } else { TICK.min(deadline - now) }
    }

    fn tick(&mut self) {
        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_PER_CENSUS) {
            self.group.census();
        }
        self.sample_memory();
        if self.supervisor.is_cancelled() {
            self.stop = Some(Stop::Cancelled);
        } else if self.sampled_kib > Some(self.limits.memory_kib()) {
            self.stop = Some(Stop::Memory);
        }
    }

    pub(super) fn sample_memory(&mut self) {
        self.sampled_kib = self.sampled_kib.max(self.group.memory_kib());
    }
}

/// Enforces the limits of several children, and waits up to `longest` for anything to happen to
/// them. Says which of `others` can be read.
pub fn attend(
    children: &mut [&mut Child<'_>],
    others: &[Readable<'_>],
    longest: Duration,
) -> Vec<bool> {
    let timeouts = children.iter_mut().map(|child| child.enforce_limits());
    let timeout = timeouts.fold(longest, Duration::min);
    exchange(children, others, timeout)
}

/// Moves what can be moved within `timeout`, and notices the children that end.
pub(super) fn exchange(
    children: &mut [&mut Child<'_>],
    others: &[Readable<'_>],
    mut timeout: Duration,
) -> Vec<bool> {
    let mut sources = Vec::with_capacity(4 * children.len() + others.len());
    for child in children.iter() {
        sources.extend(child.pipes.sources());
        sources.push((child.exit_notice.as_ref().map(AsFd::as_fd), PollFlags::IN));
        if child.exit_notice.is_none() && child.pipes.is_leaving() {
            timeout = timeout.min(Duration::from_millis(1));
        }
    }
    sources.extend(others.iter().map(|other| (other.map(AsFd::as_fd), PollFlags::IN)));
    let mut ready = sys::poll(&sources, timeout);
    for (child, &[output, errors, room, exit]) in children.iter_mut().zip(ready.as_chunks().0) {
        child.pipes.serve([output, errors, room]);
        if exit || (child.exit_notice.is_none() && sys::has_ended(child.pid())) {
            child.ended = Some(Instant::now());
            child.pipes.drain();
        }
    }
    ready.split_off(4 * children.len())
}
