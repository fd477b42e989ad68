//! The cores that cases may run on, and which of them are fit for it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::num::NonZero;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::sys::sharing;

/// A core with less than this share of the best one's capacity is an efficiency core. Cores of one
/// kind differ by a few percent, and efficiency cores have at most about three quarters.
const FAST: f64 = 0.8;
/// No system call takes a processor with a higher number.
const MAX_CPU: usize = 1023;

/// Room for one case: the first, second or a later case on one physical core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    pub depth: usize,
    /// The number of the core's first processor.
    pub core: usize,
}

/// A processor, as the system numbers them. A core may have two.
#[derive(Clone, Copy, Debug)]
struct Cpu {
    number: usize,
    core: usize,
    is_efficient: bool,
}

/// Some of this machine's processors. There is at least one.
#[derive(Clone, Debug)]
pub struct Cores {
    cpus: Vec<Cpu>,
    /// How many a container lets us keep busy.
    quota: usize,
    /// Whether cases must be kept on them, since the tester may use more.
    is_chosen: bool,
}

impl Cores {
    /// All that the tester may use.
    pub fn allowed() -> Self {
        let quota = std::thread::available_parallelism().map_or(1, NonZero::get);
        let Some(numbers) = sharing::allowed_cpus() else {
            // Only the count is known, and the system itself fills the fast cores first.
            let fast = sharing::fast_cores().unwrap_or(quota);
            let cpu = |number| Cpu { number, core: number % fast, is_efficient: false };
            return Self { cpus: (0..quota).map(cpu).collect(), quota, is_chosen: false };
        };
        Self { quota, ..Self::described("/sys/devices".as_ref(), &numbers) }
    }

    /// Those that `--cpus` named, of whatever kind they are.
    pub fn chosen(numbers: &[usize]) -> Result<Self> {
        let allowed = sharing::allowed_cpus().context("--cpus works only on Linux")?;
        if let Some(number) = numbers.iter().find(|number| !allowed.contains(number)) {
            let allowed = list(&allowed);
            anyhow::bail!("--cpus: the tester may use processors {allowed}, and not {number}");
        }
        ensure!(!numbers.is_empty(), "--cpus names no processor");
        Ok(Self::allowed().only(numbers))
    }

    fn only(mut self, numbers: &[usize]) -> Self {
        self.cpus.retain(|cpu| numbers.contains(&cpu.number));
        self.cpus.iter_mut().for_each(|cpu| cpu.is_efficient = false);
        Self { is_chosen: true, ..self }
    }

    /// As Linux describes these processors under `devices`.
    fn described(devices: &Path, numbers: &[usize]) -> Self {
        let read = |name: &str| fs::read_to_string(devices.join(name)).ok();
        let of_cpu = |number: usize, name: &str| read(&format!("system/cpu/cpu{number}/{name}"));
        // Intel lists its efficiency cores. ARM gives each core's capacity.
        let atoms = read("cpu_atom/cpus").and_then(|text| parse_list(&text).ok());
        let low_power = read("cpu_lowpower/cpus").and_then(|text| parse_list(&text).ok());
        let listed = Vec::from_iter(atoms.into_iter().chain(low_power).flatten());
        let capacity = |&number: &usize| of_cpu(number, "cpu_capacity")?.trim().parse::<f64>().ok();
        let capacities = Vec::from_iter(numbers.iter().map(capacity));
        let best = capacities.iter().flatten().copied().fold(0.0, f64::max);
        let cpu = |(&number, capacity): (&usize, Option<f64>)| {
            let siblings = of_cpu(number, "topology/thread_siblings_list");
            let core = siblings.and_then(|text| parse_list(&text).ok()?.first().copied());
            let is_weak = capacity.is_some_and(|capacity| capacity < FAST * best);
            let is_efficient = is_weak || listed.contains(&number);
            Cpu { number, core: core.unwrap_or(number), is_efficient }
        };
        let mut cpus = Vec::from_iter(numbers.iter().zip(capacities).map(cpu));
        if cpus.iter().all(|cpu| cpu.is_efficient) {
            cpus.iter_mut().for_each(|cpu| cpu.is_efficient = false);
        }
        Self { quota: cpus.len(), cpus, is_chosen: false }
    }

    /// How many processors can work at once.
    pub fn count(&self) -> usize {
        self.cpus.len().min(self.quota)
    }

    /// One for each fast core, since two cases on one core would slow each other.
    pub fn usual_jobs(&self) -> usize {
        BTreeSet::from_iter(self.fast().map(|cpu| cpu.core)).len().min(self.quota)
    }

    /// The best room for `count` cases: fast cores, their second threads, efficiency cores, and
    /// then all of them again.
    pub fn slots(&self, count: usize) -> BTreeSet<Slot> {
        let mut order = Vec::from_iter(&self.cpus);
        order.sort_by_key(|cpu| {
            let is_earlier = |other: &&Cpu| other.core == cpu.core && other.number < cpu.number;
            (cpu.is_efficient, self.cpus.iter().filter(is_earlier).count())
        });
        let mut depths = BTreeMap::new();
        let slot = |cpu: &&Cpu| {
            let depth = depths.entry(cpu.core).and_modify(|depth| *depth += 1).or_insert(0);
            Slot { depth: *depth, core: cpu.core }
        };
        order.iter().cycle().take(count).map(slot).collect()
    }

    /// Keeps this thread, and what it starts, where it is best for `jobs` cases at a time.
    pub fn confine_thread(&self, jobs: usize) {
        self.cpus_for(jobs).iter().for_each(|numbers| sharing::keep_thread_on(numbers));
    }

    /// `None` if any will do.
    fn cpus_for(&self, jobs: usize) -> Option<Vec<usize>> {
        let fast = Vec::from_iter(self.fast().map(|cpu| cpu.number));
        (self.is_chosen || (jobs..self.cpus.len()).contains(&fast.len())).then_some(fast)
    }

    fn fast(&self) -> impl Iterator<Item = &Cpu> {
        self.cpus.iter().filter(|cpu| !cpu.is_efficient)
    }
}

/// Reads a list such as `0-3,8`, as Linux and `taskset` write them. The numbers come sorted.
pub fn parse_list(text: &str) -> Result<Vec<usize>> {
    let number = |word: &str| word.trim().parse::<usize>().ok().filter(|&number| number <= MAX_CPU);
    let mut numbers = BTreeSet::new();
    for part in text.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let range = number(first).zip(number(last)).filter(|(first, last)| first <= last);
        let (first, last) = range.with_context(|| {
            format!("write processors as in 0-3,8, with numbers up to {MAX_CPU}")
        })?;
        numbers.extend(first..=last);
    }
    Ok(numbers.into_iter().collect())
}

fn list(numbers: &[usize]) -> String {
    let numbers = numbers.iter().map(|&number| number as u64);
    treant_core::model::SeedList::from_iter(numbers).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A machine whose `/sys/devices` holds these files.
    fn machine(files: &[(String, String)], allowed: &str) -> Cores {
        let devices = tempfile::tempdir().unwrap();
        for (name, text) in files {
            crate::files::replace(&devices.path().join(name), text.as_bytes()).unwrap();
        }
        Cores::described(devices.path(), &parse_list(allowed).unwrap())
    }

    fn for_each_cpu(name: &str, texts: &[&str]) -> Vec<(String, String)> {
        let file = |(number, text)| (format!("system/cpu/cpu{number}/{name}"), format!("{text}\n"));
        texts.iter().enumerate().map(file).collect()
    }

    /// Two performance cores with two threads each, and two efficiency cores.
    fn intel(allowed: &str) -> Cores {
        let siblings = ["0-1", "0-1", "2-3", "2-3", "4", "5"];
        let mut files = for_each_cpu("topology/thread_siblings_list", &siblings);
        files.push(("cpu_atom/cpus".into(), "4-5\n".into()));
        machine(&files, allowed)
    }

    fn pairs(slots: BTreeSet<Slot>) -> Vec<(usize, usize)> {
        slots.into_iter().map(|slot| (slot.core, slot.depth)).collect()
    }

    #[test]
    fn efficiency_cores_come_after_the_second_threads_of_fast_ones() {
        let cores = intel("0-5");
        assert_eq!((cores.usual_jobs(), cores.count()), (2, 6));
        assert_eq!(cores.cpus_for(4), Some(vec![0, 1, 2, 3]));
        assert_eq!(cores.cpus_for(5), None);
        assert_eq!(pairs(cores.slots(3)), [(0, 0), (2, 0), (0, 1)]);
        assert_eq!(pairs(cores.slots(5)), [(0, 0), (2, 0), (4, 0), (0, 1), (2, 1)]);
        assert_eq!(cores.slots(20).len(), 20);
    }

    #[test]
    fn efficiency_cores_serve_if_they_are_chosen_or_all_that_there_is() {
        assert_eq!(intel("4-5").usual_jobs(), 2);
        let chosen = intel("0-5").only(&[1, 4]);
        assert_eq!(chosen.cpus_for(9), Some(vec![1, 4]));
        assert_eq!(pairs(chosen.slots(chosen.usual_jobs())), [(0, 0), (4, 0)]);
    }

    #[test]
    fn little_cores_are_told_by_their_capacity() {
        let capacities = ["414", "414", "1024", "1005", "870"];
        let cores = machine(&for_each_cpu("cpu_capacity", &capacities), "0-4");
        assert_eq!(cores.cpus_for(cores.usual_jobs()), Some(vec![2, 3, 4]));
    }

    #[test]
    fn a_machine_that_says_nothing_has_equal_cores() {
        let cores = machine(&[], "0-3");
        assert_eq!((cores.usual_jobs(), cores.cpus_for(4)), (4, None));
    }

    #[test]
    fn lists_are_read_or_refused() {
        assert_eq!(parse_list("8, 0-2,1\n").unwrap(), [0, 1, 2, 8]);
        for text in ["", "a", "3-1", "-1", "1,", "0-99999999999"] {
            assert!(parse_list(text).is_err(), "{text}");
        }
    }
}
