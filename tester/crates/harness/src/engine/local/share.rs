//! A tester's share of the machine, which its threads take turns on.
//!
//! A slot is kept from one case to the next, so a case costs no system call. One more thread looks
//! at the pool, when another tester rings or a heartbeat is due.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use treant_process::cores::Slot;
use treant_process::{LoadMeter, interrupt};

use super::demand::Demand;
use super::pool;
use super::queue::Ticket;
use super::seat::{LOOKOUT, Seat};
use crate::events::Events;

/// What a tester asks of the machine.
pub struct Claim<'a> {
    /// Its project's folder, by which others name it.
    pub root: &'a Path,
    pub slots: BTreeSet<Slot>,
    pub jobs: usize,
    /// The longest that a case may take.
    pub limit: Duration,
    /// If not, its cases start at once, and others still make room for them.
    pub waits: bool,
    pub events: &'a Events,
}

/// It keeps its place in the queue from one batch to the next.
pub struct Share {
    inner: Arc<Inner>,
    lookout: Option<JoinHandle<()>>,
}

struct Inner {
    state: Mutex<State>,
    /// A case may start, or never will.
    turn: Condvar,
    events: Events,
}

struct State {
    demand: Demand,
    /// `None` if it does not share.
    seat: Option<Seat>,
    waits: bool,
    is_cancelled: bool,
    /// During a batch.
    meter: Option<LoadMeter>,
}

impl Share {
    pub fn of(claim: Claim<'_>) -> Self {
        let Claim { root, slots, jobs, limit, waits, events } = claim;
        let folder = std::path::absolute(root).unwrap_or_default().display().to_string();
        let process = std::process::id();
        let ticket = Ticket { name: pool::new_name(), process, folder, slots, ..Ticket::default() };
        let seat = Seat::take(ticket).inspect_err(|error| warn_unshared(events, error));
        Self::with(seat.unwrap_or_default(), Demand::new(jobs, limit), waits, events)
    }

    /// That of a tester which has its cores to itself.
    pub fn whole(jobs: usize) -> Self {
        Self::with(None, Demand::new(jobs, Duration::ZERO), false, &Events::default())
    }

    fn with(seat: Option<Seat>, demand: Demand, waits: bool, events: &Events) -> Self {
        let is_shared = seat.is_some();
        let state = Mutex::new(State { demand, seat, waits, is_cancelled: false, meter: None });
        let inner = Arc::new(Inner { state, turn: Condvar::new(), events: events.clone() });
        let theirs = inner.clone();
        let lookout = is_shared.then(|| std::thread::spawn(move || theirs.keep_watch()));
        Self { inner, lookout }
    }

    /// Starts a batch.
    pub fn begin(&self, cases: usize) {
        let mut state = self.inner.lock();
        state.demand.begin(cases);
        state.is_cancelled = false;
        state.meter = Some(LoadMeter::start());
        self.inner.settle(&mut state);
    }

    /// Waits for a slot, and gives `play` the place of the batch's next case. `None` if there is
    /// none, or the batch is cancelled.
    pub fn play_next<T>(&self, play: impl FnOnce(usize) -> T) -> Option<T> {
        let state = self.inner.lock();
        let mut state = self.inner.wait(state, |demand| !demand.has_cases_left())?;
        let case = state.demand.start_case()?;
        if state.demand.waiting > 0 && !state.demand.has_cases_left() {
            self.inner.turn.notify_all();
        }
        state.ring_if_outdated();
        drop(state);

        let started = Instant::now();
        let played = play(case);
        let mut state = self.inner.lock();
        state.demand.end_case(started.elapsed());
        match &state.seat {
            // It has just learnt how long its cases take.
            Some(seat) if state.demand.done == 1 => seat.member.bell.ring(),
            _ => state.ring_if_outdated(),
        }
        Some(played)
    }

    /// Within `play`, after the tester was stopped: waits until it has a slot again. Says whether
    /// the batch goes on.
    pub fn wait_again(&self) -> bool {
        let mut state = self.inner.lock();
        state.demand.running -= 1;
        state.demand.repeating += 1;
        let turn = self.inner.wait(state, |_| false);
        let goes_on = turn.is_some();
        let mut state = turn.unwrap_or_else(|| self.inner.lock());
        state.demand.repeating -= 1;
        state.demand.running += 1;
        goes_on
    }

    pub fn is_playing(&self) -> bool {
        self.inner.lock().demand.running > 0
    }

    /// Starts no more of this batch's cases.
    pub fn cancel(&self) {
        let mut state = self.inner.lock();
        state.is_cancelled = true;
        state.demand.begin(0);
        self.inner.turn.notify_all();
    }

    /// Ends a batch whose cases are over. Returns the mean number of cores that others kept busy
    /// while they ran, beyond what its own cases would have alone.
    pub fn end(&self) -> Option<f64> {
        let mut state = self.inner.lock();
        state.demand.begin(0);
        self.inner.settle(&mut state);
        state.meter.take()?.others()
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut state = self.inner.lock();
        if state.seat.as_ref().is_some_and(|seat| seat.ticket.wants > 0) {
            state.demand.begin(0);
            self.inner.settle(&mut state);
        }
        state.seat.take().iter().for_each(|seat| seat.member.bell.ring());
        drop(state);
        let _ = self.lookout.take().map(JoinHandle::join);
    }
}

impl Inner {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Until a case may start. `None` if the batch is cancelled, or the turn `is_needless`.
    fn wait<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        is_needless: impl Fn(&Demand) -> bool,
    ) -> Option<MutexGuard<'a, State>> {
        while !(state.is_cancelled || interrupt::requested() || is_needless(&state.demand)) {
            if state.has_room() {
                return Some(state);
            }
            state.demand.waiting += 1;
            state.ring_if_outdated();
            state = self.turn.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.demand.waiting -= 1;
        }
        None
    }

    /// The whole life of the lookout's thread.
    fn keep_watch(&self) {
        let mut has_rung = false;
        loop {
            let mut state = self.lock();
            let is_due =
                |seat: &Seat| Instant::now() >= seat.next_look || seat.member.has_stalled();
            if has_rung || state.seat.as_ref().is_some_and(is_due) {
                self.settle(&mut state);
            } else if interrupt::requested() {
                self.turn.notify_all();
            }
            let waits = state.waits;
            let Some(seat) = &mut state.seat else { return };
            let notice = seat.notice().filter(|_| waits);
            let bell = seat.member.bell.clone();
            drop(state);
            notice.iter().for_each(|notice| self.events.note(notice));
            has_rung = bell.wait(LOOKOUT);
        }
    }

    fn settle(&self, state: &mut State) {
        if let Err(error) = state.settle().or_else(|_| state.join_again()) {
            state.seat = None;
            warn_unshared(&self.events, &error);
        }
        state.meter_load();
        if state.has_room() || interrupt::requested() {
            self.turn.notify_all();
        }
    }
}

impl State {
    fn has_room(&self) -> bool {
        let has_room =
            |seat: &Seat| self.demand.running < seat.allowed && !seat.member.has_stalled();
        !self.waits || self.seat.as_ref().is_none_or(has_room)
    }

    fn ring_if_outdated(&self) {
        let seat = self.seat.iter().filter(|seat| seat.is_outdated(&self.demand));
        seat.for_each(|seat| seat.member.bell.ring());
    }

    fn settle(&mut self) -> std::io::Result<()> {
        self.seat.iter_mut().try_for_each(|seat| seat.settle(&self.demand))
    }

    /// After the pool's files were deleted, as a cleaner of temporary files may do.
    fn join_again(&mut self) -> std::io::Result<()> {
        let ticket = self.seat.take().map(|seat| seat.ticket);
        self.seat = ticket.map(Seat::take).transpose()?.flatten();
        self.settle()
    }

    /// Load counts only while its cases run. Other testers' cases are none, as long as they only
    /// take the place of its own.
    fn meter_load(&mut self) {
        let Some(meter) = &mut self.meter else { return };
        match self.seat.as_ref().filter(|_| self.waits) {
            Some(seat) if seat.allowed + self.demand.running == 0 => meter.pause(),
            Some(seat) => {
                let room = self.demand.jobs.saturating_sub(seat.ticket.holds.len());
                meter.go_on(seat.used_by_others.min(room));
            }
            None => meter.go_on(0),
        }
    }
}

fn warn_unshared(events: &Events, error: &std::io::Error) {
    events.warn(format_args!(
        "cannot share the cores with other testers ({error}); TESTER_POOL may name another folder"
    ));
}
