//! How busy other programs keep the machine.

use std::time::{Duration, Instant};

use super::sample;
use super::sys::{self, Pid};

/// `/proc/stat` counts in hundredths of a second, so a shorter span says little.
const SHORTEST: Duration = Duration::from_millis(200);

/// Measures the processor time that goes to others than the tester and its children.
pub struct LoadMeter {
    started: Instant,
    ours: Duration,
    machine: Option<f64>,
}

impl LoadMeter {
    pub fn start() -> Self {
        Self { started: Instant::now(), ours: sys::family_cpu(), machine: busy_seconds() }
    }

    /// The mean number of cores that others have kept busy since the start. A child counts as ours
    /// only once it has ended, so ask between batches.
    pub fn others(&self) -> Option<f64> {
        let wall = Some(self.started.elapsed()).filter(|&wall| wall >= SHORTEST)?.as_secs_f64();
        let all = match self.machine {
            Some(before) => (busy_seconds()? - before) / wall,
            None => load_average()?,
        };
        Some((all - (sys::family_cpu() - self.ours).as_secs_f64() / wall).max(0.0))
    }
}

/// The time that all the processors have worked, or been taken by the host of a virtual machine.
fn busy_seconds() -> Option<f64> {
    let text = sys::has_proc().then(|| std::fs::read_to_string("/proc/stat"))?.ok()?;
    let fields = text.split_whitespace().skip(1).map_while(|field| field.parse().ok());
    let fields: Vec<f64> = fields.collect();
    let [user, nice, system, _idle, _waiting, hard, soft, stolen, ..] = fields[..] else {
        return None;
    };
    Some((user + nice + system + hard + soft + stolen) / 100.0)
}

fn load_average() -> Option<f64> {
    let mut average = 0.0;
    // SAFETY: the pointer is to the one value asked for.
    (unsafe { libc::getloadavg(&mut average, 1) } == 1).then_some(average)
}

/// Tasks that want a processor, other than our own threads, for each processor of the machine.
pub fn pressure() -> Option<f64> {
    // SAFETY: no memory is involved.
    let processors = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as f64;
    if !sys::has_proc() {
        return Some(load_average()? / processors);
    }
    // The averages lag by a minute; this field is the count right now.
    let text = std::fs::read_to_string("/proc/loadavg").ok()?;
    let runnable: f64 = text.split([' ', '/']).nth(3)?.parse().ok()?;
    // A judge that its own solver has just displaced is runnable, yet holds nobody up.
    let own = sample::thread_states(std::process::id() as Pid).filter(|&state| state == b'R');
    Some((runnable - own.count() as f64) / processors)
}
