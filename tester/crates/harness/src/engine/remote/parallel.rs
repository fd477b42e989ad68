//! `--hosts`: GNU Parallel deals the chunks out over ssh.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use treant_core::model::{Host, Placement, Warning};
use treant_process::{Detached, Scratch, interrupt, raise_file_limit};

use super::archive::{Archive, Reach};
use super::connection::{Connection, SshSetup};
use super::message::Message;
use super::rounds::{Cluster, MessageHandler, TICK, chunk_word};
use super::{MAX_CHUNK, log_tail, worker};
use crate::engine::{Job, Work};

/// Hosts that are set up at once. More would only share the uplink.
const CONNECTING: usize = 16;

pub struct Parallel {
    connections: Vec<Connection>,
    setup: SshSetup,
    archive: Archive,
    may_stop_early: bool,
    _scratch: Scratch,
}

impl Parallel {
    /// Readies every host, or fails.
    pub fn connect(placement: &Placement, work: Work<'_>) -> Result<Self> {
        let ssh = match (&placement.ssh, std::env::var("PARALLEL_SSH")) {
            (Some(words), _) => words.clone(),
            (None, text) => super::split(&text.unwrap_or_default()).context("PARALLEL_SSH")?,
        };
        let mut archive = Archive::pack(work, Reach::Copies, &placement.ship)?;
        let hosts = &placement.hosts;
        let mut names = HashSet::new();
        for Host { name, .. } in hosts {
            ensure!(names.insert(name), "--hosts names {name} twice");
        }
        // A socket's path must be short, which `$TMPDIR` on macOS is not.
        let scratch = Scratch::within("/tmp".as_ref())?;
        raise_file_limit();
        let setup = SshSetup { scratch: scratch.path().into(), ssh };
        let version = command(&setup).arg("--version").stdin(Stdio::null()).output();
        ensure!(
            version.is_ok_and(|output| output.stdout.starts_with(b"GNU parallel")),
            "--hosts needs GNU Parallel on this machine; install the package `parallel`"
        );
        let tar = setup.scratch.join("archive.tar");
        archive.tar(&tar)?;
        let Work { jobs, config, may_stop_early, .. } = work;
        let jobs = jobs.or(config.run.jobs);
        let open = |(place, host): (usize, &Host)| {
            let host = Host { jobs: host.jobs.or(jobs), ..host.clone() };
            Connection::open(&setup, place, &host, &tar)
        };
        let opened = in_parallel(|| hosts.par_iter().enumerate().map(open).collect::<Result<_>>())?;
        Ok(Self { connections: opened?, setup, archive, may_stop_early, _scratch: scratch })
    }

    /// Dropping the result starts no more jobs; the agents end those that run.
    fn start(&self, cases: &[Job], solvers: &str) -> Result<Detached> {
        let jobs: Vec<usize> = self.connections.iter().map(|connection| connection.jobs).collect();
        let (slots, sizes) = divide(cases.len(), &jobs, self.may_stop_early);
        let logins = self.connections.iter().zip(slots);
        let logins = logins.map(|(connection, slots)| format!("{slots}/{}\n", connection.login()));
        let mut rest = cases;
        let chunks = sizes.into_iter().filter_map(|size| rest.split_off(..size));
        let path = |name| self.setup.scratch.join(name);
        fs::write(path("logins"), logins.collect::<String>())?;
        let chunks: String = chunks.map(|cases| chunk_word(cases) + "\n").collect();
        fs::write(path("chunks"), chunks)?;

        let job = format!(
            "cd {} && exec ./tester {} --solvers={solvers} --name \"$PARALLEL_SSHHOST\" {{}}",
            self.setup.archive_word("$PARALLEL_SSHHOST"),
            worker::SUBCOMMAND
        );
        let mut command = command(&self.setup);
        command.args(["--line-buffer", "--jobs", "100%", "--sshloginfile", "./logins", &job]);
        command.stdin(File::open(path("chunks"))?).stdout(Stdio::piped());
        command.stderr(File::create(path("parallel.log"))?);
        Detached::spawn(&mut command).context("cannot start GNU Parallel")
    }
}

impl Cluster for Parallel {
    fn archive(&mut self) -> &mut Archive {
        &mut self.archive
    }

    fn slots(&self) -> usize {
        self.connections.iter().map(|connection| connection.jobs).sum()
    }

    fn round(&mut self, jobs: &[Job], solvers: &str, take: &mut MessageHandler) -> Result<String> {
        let mut running = self.start(jobs, solvers)?;
        let output = BufReader::new(running.0.stdout.take().context("no pipe from Parallel")?);
        let (sender, messages) = sync_channel(64);
        std::thread::spawn(move || {
            let lines = output.split(b'\n').map_while(Result::ok);
            lines.filter_map(|line| Message::parse(&line)).try_for_each(|it| sender.send(it))
        });
        while !interrupt::requested() {
            let mut message = match messages.recv_timeout(TICK) {
                Ok(message) => message,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            if let Some(sender) = self.connections.iter().find(|known| known.alias == message.from)
            {
                message.from.clone_from(&sender.host.name);
            }
            if take(message)?.is_break() {
                break;
            }
        }
        Ok(log_tail(&fs::read(self.setup.scratch.join("parallel.log"))?))
    }

    fn regroup(&mut self) -> Result<Vec<Warning>> {
        let mut losses = Vec::new();
        let mut lose =
            |host: &Host, log| losses.push(Warning::LostHost { host: host.name.clone(), log });
        for lost in self.connections.extract_if(.., Connection::has_ended) {
            lose(&lost.host, lost.log_tail());
        }
        let tar = self.setup.scratch.join("more.tar");
        if self.archive.tar_unsent(&tar)? {
            let send = |connection: &Connection| connection.send(&self.setup, &tar);
            let mut outcomes =
                in_parallel(|| self.connections.par_iter().map(send).collect::<Vec<_>>())?
                    .into_iter();
            self.connections.retain(|connection| match outcomes.next() {
                Some(Err(error)) => {
                    lose(&connection.host, format!("{error:#}"));
                    false
                }
                _ => true,
            });
        }
        let texts = Vec::from_iter(losses.iter().map(Warning::to_string));
        ensure!(!self.connections.is_empty(), "no host is left: {}", texts.join("\n"));
        Ok(losses)
    }
}

impl Drop for Parallel {
    fn drop(&mut self) {
        // The hosts then clear up side by side, while each connection is waited for in turn.
        self.connections.iter_mut().for_each(Connection::hang_up);
    }
}

fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(CONNECTING).build()?.install(work))
}

/// Parallel, without the user's profile and with all its files in the scratch folder.
fn command(setup: &SshSetup) -> Command {
    let mut command = Command::new("parallel");
    command.arg("--plain").current_dir(&setup.scratch).env("PARALLEL_SHELL", "/bin/sh");
    command.env("PARALLEL_HOME", &setup.scratch).env("TMPDIR", &setup.scratch);
    command.env("XDG_CACHE_HOME", &setup.scratch).env_remove("PARALLEL_ENV");
    command
}

/// For hosts with these `jobs`: how many chunks each holds at once, and the size of each chunk.
///
/// A host holds one chunk more than fills it, so that no core waits for Parallel. Chunks shrink
/// towards the end, so that the hosts finish together. Small ones keep the results nearly in order.
fn divide(mut cases: usize, jobs: &[usize], keeps_order: bool) -> (Vec<usize>, Vec<usize>) {
    let widest = jobs.iter().copied().max().unwrap_or(1);
    let largest = if keeps_order { widest } else { (4 * widest).max(64) }.min(MAX_CHUNK.into());
    // sshd allows a connection ten sessions.
    let smallest = widest.div_ceil(4).min(largest);
    let slots: Vec<usize> = jobs.iter().map(|jobs| jobs.div_ceil(smallest).min(7) + 1).collect();
    let (shares, mut sizes) = (2 * slots.iter().sum::<usize>(), Vec::new());
    while cases > 0 {
        let size = (cases / shares).clamp(smallest, largest).min(cases);
        sizes.push(size);
        cases -= size;
    }
    (slots, sizes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_cover_the_cases_and_fill_every_host() {
        for (cases, jobs) in [(1, vec![1]), (3000, vec![2, 64]), (100_000, vec![256; 4])] {
            let (slots, sizes) = divide(cases, &jobs, false);
            assert_eq!(sizes.iter().sum::<usize>(), cases);
            assert!(sizes.is_sorted_by(|earlier, later| earlier >= later));
            assert!(divide(cases, &jobs, true).1[0] <= *jobs.last().unwrap());
            assert!(sizes[0] <= MAX_CHUNK.into());
            let smallest = sizes[sizes.len().saturating_sub(2)];
            for (slots, jobs) in slots.into_iter().zip(jobs) {
                assert!(slots < 9 && (slots - 1) * smallest >= jobs);
            }
        }
    }
}
