//! A child's three streams, none of which can block us for long.

use std::io::{ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{ChildStderr, ChildStdin, ChildStdout};

use rustix::buffer::spare_capacity;

use super::stderr::Stderr;
use super::sys::{self, Alarm, PollFlags, Source};

const CHUNK: usize = 1 << 16;
/// A child that has written more standard error than this may well fill that pipe.
const CHATTY: usize = 4096;

pub struct Pipes {
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    /// Input that the pipe had no room for, from `backlog_sent` on.
    backlog: Vec<u8>,
    backlog_sent: usize,
    closes_when_sent: bool,
    output_blocks: bool,
    has_output: bool,
    chunk: Vec<u8>,
    pub output: Vec<u8>,
    pub errors: Stderr,
}

impl Pipes {
    /// From our ends of its input, output and standard error.
    pub fn of([stdin, stdout, stderr]: [Option<OwnedFd>; 3], errors: Stderr) -> Self {
        stdin.iter().chain(&stdout).for_each(|pipe| sys::set_blocking(pipe, false));
        Self {
            has_output: stdout.is_some(),
            stdin: stdin.map(Into::into),
            stdout: stdout.map(Into::into),
            stderr: stderr.map(Into::into),
            backlog: Vec::new(),
            backlog_sent: 0,
            closes_when_sent: false,
            output_blocks: false,
            chunk: Vec::with_capacity(CHUNK),
            output: Vec::new(),
            errors,
        }
    }

    /// Sends what fits now and the rest later. What a child never reads is no error.
    pub fn send(&mut self, bytes: &[u8]) {
        if self.stdin.is_some() {
            self.backlog.extend_from_slice(bytes);
            self.write();
        }
    }

    /// Closes the child's input once all of it has been sent.
    pub fn close_input(&mut self) {
        self.closes_when_sent = true;
        self.write();
    }

    pub fn is_output_open(&self) -> bool {
        self.stdout.is_some()
    }

    /// Whether the child could be sent more, and has read all that it was sent.
    pub fn is_input_drained(&self) -> bool {
        self.stdin.as_ref().is_some_and(|pipe| sys::unread_bytes(pipe) == 0)
    }

    /// Whether the output is the only stream that the child is likely to need attended to.
    pub fn is_only_output_due(&self) -> bool {
        self.stdout.is_some() && self.backlog.is_empty() && self.errors.total() <= CHATTY
    }

    /// Waits for output until the alarm rings, and says whether any came. This is one system call,
    /// where polling first makes two.
    pub fn await_output(&mut self, _: &Alarm) -> bool {
        self.take_output(true)
    }

    /// What to wait for before [`Pipes::serve`].
    pub fn sources(&self) -> [Source<'_>; 3] {
        let blocked_input = self.stdin.as_ref().filter(|_| !self.backlog.is_empty());
        [
            (self.stdout.as_ref().map(AsFd::as_fd), PollFlags::IN),
            (self.stderr.as_ref().map(AsFd::as_fd), PollFlags::IN),
            (blocked_input.map(AsFd::as_fd), PollFlags::OUT),
        ]
    }

    /// Moves what can be moved on the sources that are ready.
    pub fn serve(&mut self, [has_output, has_errors, has_room]: [bool; 3]) {
        if has_output {
            self.take_output(false);
        }
        if has_errors {
            self.errors.push(read(&mut self.stderr, &mut self.chunk));
        }
        if has_room {
            self.write();
        }
    }

    /// Whether the stream that closes when the child exits has closed.
    pub fn is_leaving(&self) -> bool {
        if self.has_output { self.stdout.is_none() } else { self.stderr.is_none() }
    }

    /// Takes what a child that has ended left in the pipes, and closes them. It does not wait for
    /// their ends, which a stray grandchild could hold open for ever.
    pub fn drain(&mut self) {
        drain(self.stdout.take(), &mut self.output);
        let mut errors = Vec::new();
        drain(self.stderr.take(), &mut errors);
        self.errors.push(&errors);
        self.stdin = None;
    }

    fn take_output(&mut self, blocks: bool) -> bool {
        if std::mem::replace(&mut self.output_blocks, blocks) != blocks {
            self.stdout.iter().for_each(|pipe| sys::set_blocking(pipe, blocks));
        }
        let bytes = read(&mut self.stdout, &mut self.chunk);
        self.output.extend_from_slice(bytes);
        !bytes.is_empty()
    }

    fn write(&mut self) {
        let unsent = &self.backlog[self.backlog_sent..];
        if let Some(pipe) = self.stdin.as_mut().filter(|_| !unsent.is_empty()) {
            match pipe.write(unsent) {
                Ok(count) => self.backlog_sent += count,
                Err(error) if is_passing(&error) => {}
                Err(_) => self.stdin = None,
            }
        }
        if self.backlog_sent == self.backlog.len() {
            self.backlog.clear();
            self.backlog_sent = 0;
            self.stdin.take_if(|_| self.closes_when_sent);
        }
    }
}

/// One read from a pipe, into the room that `chunk` has. Closes the pipe at its end.
fn read<'a>(pipe: &mut Option<impl AsFd>, chunk: &'a mut Vec<u8>) -> &'a [u8] {
    chunk.clear();
    match pipe.as_ref().map(|pipe| rustix::io::read(pipe, spare_capacity(chunk))) {
        Some(Ok(1..)) => {}
        Some(Err(error)) if is_passing(&error.into()) => {}
        _ => *pipe = None,
    }
    chunk
}

fn drain(pipe: Option<impl Read + AsFd>, into: &mut Vec<u8>) {
    if let Some(pipe) = pipe {
        let waiting = sys::unread_bytes(&pipe);
        let _ = pipe.take(waiting).read_to_end(into);
    }
}

fn is_passing(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
