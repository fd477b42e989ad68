//! `--slurm`: each chunk is a task of a job array, and writes its results to the shared folder.

mod inbox;
mod job;

use std::ffi::OsString;
use std::fmt::Write as _;
use std::fs;
use std::num::NonZeroU16;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use treant_core::model::{Placement, Warning};
use treant_process::interrupt;

use self::inbox::Inbox;
use self::job::JobArray;
use super::archive::{Archive, Reach};
use super::message::{Message, Payload};
use super::rounds::{Cluster, MessageHandler, TICK, chunk_word};
use super::{MAX_CHUNK, cannot_run_tester, worker};
use crate::engine::{Job, Work};
use crate::events::Events;

/// Slurm's default `MaxArraySize` allows this many. Cases beyond it wait for the next array.
const MAX_TASKS: usize = 1000;
/// How many tasks are taken to run at once, where the user has not said.
const USUAL_TASKS: usize = 16;
const CASES_PER_JOB: usize = 8;
/// The controller is asked only after this long without a result, as other users need it too.
const QUIET: Duration = Duration::from_secs(3);
/// How many such questions in a row may fail: about as long as a controller takes to restart.
const MAX_FAILED_QUESTIONS: u32 = 40;

pub struct Slurm {
    archive: Archive,
    /// The user's, for sbatch.
    options: Vec<String>,
    /// `%N`, to run at most N tasks at once, or nothing.
    throttle: String,
    jobs: Option<NonZeroU16>,
    chunk: Option<u16>,
    rounds: u32,
    events: Events,
}

impl Slurm {
    pub fn new(placement: &Placement, work: Work<'_>) -> Result<Self> {
        let archive = Archive::pack(work, Reach::SharedFolder, &[])?;
        let mut options = placement.sbatch.concat();
        for program in ["sbatch", "squeue", "scancel"] {
            ensure!(
                which::which(program).is_ok(),
                "--slurm needs Slurm's `{program}`, which is not on PATH; run this on a login node"
            );
        }
        let throttle = options.extract_if(.., |option| option.starts_with("--array=%")).last();
        let throttle = throttle.map(|option| option.replace("--array=", "")).unwrap_or_default();
        for option in &options {
            let name = option.split('=').next().unwrap_or_default();
            let ours = ["--array", "--chdir", "--wrap", "--wait", "--test-only", "--quiet"];
            ensure!(
                !ours.contains(&name)
                    && !["-a", "-D", "-W", "-Q"].iter().any(|short| name.starts_with(short)),
                "sbatch's {name} cannot be passed on, as the tester makes and follows the array; --array=%N limits the tasks that run at once"
            );
        }
        let (jobs, events) = (work.jobs, work.events.clone());
        Ok(Self { archive, options, throttle, jobs, chunk: placement.chunk, rounds: 0, events })
    }

    /// The batch script. It holds none of the user's text.
    fn script(&self, chunks: &[&[Job]], solvers: &str) -> Result<String> {
        let mut script = String::from("#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n");
        for (task, chunk) in chunks.iter().enumerate() {
            let _ = writeln!(script, "{task}) chunk={} ;;", chunk_word(chunk));
        }
        let jobs = self.jobs.map_or("${SLURM_CPUS_PER_TASK:-1}".into(), |jobs| jobs.to_string());
        let (round, worker) = (self.rounds, worker::SUBCOMMAND);
        let trouble = format!("the node (%s) {}", cannot_run_tester());
        let unfit = Message { from: "%s".into(), payload: Payload::Error(trouble) }.to_line()?;
        let unfit = String::from_utf8(unfit)?;
        let _ = write!(
            script,
            r#"esac
exec >>"{round}/$SLURM_ARRAY_TASK_ID.out" 2>>"{round}/$SLURM_ARRAY_TASK_ID.log"
if ! ./tester --version >/dev/null; then
    printf '{unfit}' "$SLURMD_NODENAME" "$(uname -sm)"
    exit 1
fi
exec ./tester {worker} --solvers={solvers} --name="$SLURMD_NODENAME" --jobs="{jobs}" "$chunk"
"#
        );
        Ok(script)
    }

    fn submit(&self, chunks: &[&[Job]], solvers: &str, folder: &Path) -> Result<JobArray> {
        let (script, log) = (folder.join("array.sh"), folder.join("sbatch.log"));
        fs::write(&script, self.script(chunks, solvers)?)?;
        let mut words = vec![OsString::from("--job-name=tester"), "--output=/dev/null".into()];
        // A requeued task waits for minutes, and would repeat the cases that it had finished.
        words.push("--no-requeue".into());
        words.extend(self.jobs.map(|jobs| format!("--cpus-per-task={jobs}").into()));
        words.extend(self.options.iter().map(OsString::from));
        words.push(format!("--array=0-{}{}", chunks.len() - 1, self.throttle).into());
        words.extend(["--chdir".into(), self.archive.path().into(), script.into()]);
        JobArray::submit(&words, &log)
    }
}

impl Cluster for Slurm {
    fn archive(&mut self) -> &mut Archive {
        &mut self.archive
    }

    fn slots(&self) -> usize {
        let tasks = self.throttle.trim_start_matches('%').parse().unwrap_or(USUAL_TASKS);
        tasks * self.jobs.map_or(1, |jobs| usize::from(jobs.get()))
    }

    fn round(&mut self, cases: &[Job], solvers: &str, take: &mut MessageHandler) -> Result<String> {
        self.rounds += 1;
        let folder = self.archive.path().join(self.rounds.to_string());
        fs::create_dir(&folder)?;
        let usual = CASES_PER_JOB * self.jobs.map_or(1, |jobs| jobs.get().into());
        let usual = usual.max(cases.len().div_ceil(MAX_TASKS)).min(MAX_CHUNK.into());
        let chunks: Vec<_> =
            cases.chunks(self.chunk.map_or(usual, usize::from)).take(MAX_TASKS).collect();
        let job = self.submit(&chunks, solvers, &folder)?;
        let again = if self.rounds > 1 { " for the cases that are left" } else { "" };
        self.events.note(format_args!("Submitted Slurm job {}{again}.", job.id));

        let mut inbox = Inbox::new(&folder, &chunks);
        let mut last_heard = Instant::now();
        let mut failures = 0;
        let mut is_over = false;
        let mut has_explained = false;
        while !interrupt::requested() {
            let ControlFlow::Continue(has_messages) = inbox.read(take)? else { break };
            if is_over || inbox.is_complete() {
                break;
            } else if has_messages {
                last_heard = Instant::now();
                has_explained = true;
            } else if last_heard.elapsed() > QUIET {
                match job.waits() {
                    Ok(waits) => {
                        failures = 0;
                        is_over = waits.is_empty();
                        if !has_explained && !is_over && waits.iter().all(Option::is_some) {
                            let reason = waits[0].as_deref().unwrap_or_default();
                            self.events.note(format_args!("It waits in the queue ({reason})."));
                            has_explained = true;
                        }
                    }
                    Err(error) if failures == MAX_FAILED_QUESTIONS => return Err(error),
                    Err(_) => failures += 1,
                }
                last_heard = Instant::now();
            }
            std::thread::sleep(TICK);
        }
        Ok(inbox.complaints())
    }

    fn regroup(&mut self) -> Result<Vec<Warning>> {
        // Slurm itself shuns a lost node, and the nodes read the user's own cases.
        Ok(Vec::new())
    }
}
