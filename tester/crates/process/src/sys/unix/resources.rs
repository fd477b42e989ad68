//! The limits of this process, and the load on the machine.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use rustix::process::{self, Resource};
use treant_core::model::Limits;

use super::calls::{Pid, usage_of};
use super::{has_proc, sample};

/// Raises a limit of this process and its future children towards `wanted`.
fn raise(resource: Resource, wanted: u64) {
    let mut limit = process::getrlimit(resource);
    let allowed = wanted.min(limit.maximum.unwrap_or(u64::MAX));
    if limit.current.is_some_and(|current| current < allowed) {
        limit.current = Some(allowed);
        let _ = process::setrlimit(resource, limit);
    }
}

/// Lets this process open as many files as it may; macOS starts at 256, too few for many jobs.
pub fn raise_file_limit() {
    raise(Resource::Nofile, 10_240);
}

/// Gives the programs started from now on a stack as large as the memory limit, as AtCoder does.
pub fn allow_stack(limits: Limits) {
    // Each thread of a C++ program reserves as much, which fails beyond the machine's memory.
    const MAX_STACK_MIB: u64 = 4096;
    raise(Resource::Stack, limits.memory_mib.min(MAX_STACK_MIB) << 20);
}

/// Whether a child's peak is only an upper bound. Linux starts it at its parent's.
pub fn is_peak_inherited(peak_kib: u64) -> bool {
    // Our own peak only grows, so an old figure settles most cases.
    static OWN_KIB: AtomicU64 = AtomicU64::new(0);
    let is_within = || peak_kib <= OWN_KIB.load(Ordering::Relaxed) + 1024;
    if !is_within() {
        OWN_KIB.fetch_max(usage_of(libc::RUSAGE_SELF).peak_kib, Ordering::Relaxed);
    }
    cfg!(target_os = "linux") && is_within()
}

/// Whether a program's first start is slow, as macOS makes it.
pub fn scans_new_programs() -> bool {
    !has_proc()
}

/// The processor time of this process and of the children that it has waited for.
pub fn family_cpu() -> Duration {
    usage_of(libc::RUSAGE_SELF).cpu + usage_of(libc::RUSAGE_CHILDREN).cpu
}

/// The time that all the processors have worked, or been taken by the host of a virtual machine.
pub fn busy_seconds() -> Option<f64> {
    let text = has_proc().then(|| std::fs::read_to_string("/proc/stat"))?.ok()?;
    let fields = text.split_whitespace().skip(1).map_while(|field| field.parse().ok());
    let fields: Vec<f64> = fields.collect();
    let [user, nice, system, _idle, _waiting, hard, soft, stolen, ..] = fields[..] else {
        return None;
    };
    Some((user + nice + system + hard + soft + stolen) / 100.0)
}

pub fn load_average() -> Option<f64> {
    let mut average = 0.0;
    // SAFETY: the pointer is to the one value asked for.
    (unsafe { libc::getloadavg(&mut average, 1) } == 1).then_some(average)
}

/// Tasks that want a processor, other than our own threads, for each processor of the machine.
pub fn pressure() -> Option<f64> {
    // SAFETY: no memory is involved.
    let processors = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as f64;
    if !has_proc() {
        return Some(load_average()? / processors);
    }
    // The averages lag by a minute; this field is the count right now.
    let text = std::fs::read_to_string("/proc/loadavg").ok()?;
    let runnable: f64 = text.split([' ', '/']).nth(3)?.parse().ok()?;
    // A judge that its own solver has just displaced is runnable, yet holds nobody up.
    let own = sample::thread_states(std::process::id() as Pid).filter(|&state| state == b'R');
    Some((runnable - own.count() as f64) / processors)
}
