//! A child's three streams, none of which can block us for long.

use std::io::{ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{ChildStderr, ChildStdin, ChildStdout};
use std::time::Duration;

use super::Tail;
use super::sys::{self, Alarm};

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
    chunk: Vec<u8>,
    pub output: Vec<u8>,
    pub errors: Tail,
}

impl Pipes {
    pub fn of(child: &mut std::process::Child) -> Self {
        child.stdin.iter().for_each(|pipe| sys::set_blocking(pipe, false));
        child.stdout.iter().for_each(|pipe| sys::set_blocking(pipe, false));
        Self {
            stdin: child.stdin.take(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
            backlog: Vec::new(),
            backlog_sent: 0,
            closes_when_sent: false,
            output_blocks: false,
            chunk: vec![0; CHUNK],
            output: Vec::new(),
            errors: Tail::default(),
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
    /// where [`Pipes::exchange`] makes two.
    pub fn await_output(&mut self, _: &Alarm) -> bool {
        self.take_output(true)
    }

    /// Waits at most `timeout`, moves what can be moved, and says whether `notice` is ready.
    pub fn exchange(&mut self, notice: Option<BorrowedFd<'_>>, timeout: Duration) -> bool {
        let blocked_input = self.stdin.as_ref().filter(|_| !self.backlog.is_empty());
        let sources = [
            (self.stdout.as_ref().map(AsFd::as_fd), sys::POLLIN),
            (self.stderr.as_ref().map(AsFd::as_fd), sys::POLLIN),
            (blocked_input.map(AsFd::as_fd), sys::POLLOUT),
            (notice, sys::POLLIN),
        ];
        let [has_output, has_errors, has_room, is_noticed] = sys::poll(sources, timeout);
        if has_output {
            self.take_output(false);
        }
        if has_errors {
            self.errors.push(read(&mut self.stderr, &mut self.chunk));
        }
        if has_room {
            self.write();
        }
        is_noticed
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

/// One read from a pipe. Closes the pipe at its end.
fn read<'a>(pipe: &mut Option<impl Read>, chunk: &'a mut [u8]) -> &'a [u8] {
    match pipe.as_mut().map(|pipe| pipe.read(chunk)) {
        Some(Ok(count)) if count > 0 => return &chunk[..count],
        Some(Err(error)) if is_passing(&error) => {}
        _ => *pipe = None,
    }
    &[]
}

fn drain(pipe: Option<impl Read + AsFd>, into: &mut Vec<u8>) {
    if let Some(pipe) = pipe {
        let waiting = sys::unread_bytes(&pipe) as u64;
        let _ = pipe.take(waiting).read_to_end(into);
    }
}

fn is_passing(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
