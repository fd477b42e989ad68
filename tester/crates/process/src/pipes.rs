//! A child's three streams, none of which can block us for long.

use crate::stderr::Stderr;
use crate::sys::{Pipe, Waitable};

/// A child that has written more standard error than this may well fill that pipe.
const MUCH_STDERR: usize = 4096;

#[derive(Default)]
pub struct Pipes {
    stdin: Option<Pipe>,
    stdout: Option<Pipe>,
    stderr: Option<Pipe>,
    /// Input that the pipe had no room for, from `backlog_sent` on.
    backlog: Vec<u8>,
    backlog_sent: usize,
    closes_when_sent: bool,
    has_output: bool,
    stderr_chunk: Vec<u8>,
    pub output: Vec<u8>,
    pub errors: Stderr,
}

impl Pipes {
    /// From our ends of its input, output and standard error.
    pub fn of([stdin, stdout, stderr]: [Option<Pipe>; 3], errors: Stderr) -> Self {
        Self { has_output: stdout.is_some(), stdin, stdout, stderr, errors, ..Self::default() }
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
        self.stdin.as_ref().is_some_and(Pipe::is_empty)
    }

    /// Whether the output is the only stream that the child is likely to need attended to.
    pub fn is_only_output_due(&self) -> bool {
        self.stdout.is_some()
            && self.backlog.is_empty()
            && self.errors.total() <= MUCH_STDERR
            && !self.errors.has_traces()
    }

    /// Waits for output until an alarm rings, and says whether any came. This is one system call,
    /// where polling first makes two.
    pub fn await_output(&mut self) -> bool {
        let before = self.output.len();
        self.stdout.take_if(|pipe| !pipe.read(&mut self.output, true));
        self.output.len() > before
    }

    /// What to wait for before [`Pipes::serve`].
    pub fn awaited(&self) -> [Waitable<'_>; 3] {
        let blocked_input = self.stdin.as_ref().filter(|_| !self.backlog.is_empty());
        [
            self.stdout.as_ref().map(Pipe::readable),
            self.stderr.as_ref().map(Pipe::readable),
            blocked_input.map(Pipe::writable),
        ]
        .map(Option::unwrap_or_default)
    }

    /// Moves what can be moved on the streams that are ready.
    pub fn serve(&mut self, [has_output, has_errors, has_room]: [bool; 3]) {
        if has_output {
            self.stdout.take_if(|pipe| !pipe.read(&mut self.output, false));
        }
        if has_errors {
            self.stderr.take_if(|pipe| !pipe.read(&mut self.stderr_chunk, false));
            self.keep_errors();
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
        if let Some(pipe) = self.stdout.take() {
            pipe.drain(&mut self.output);
        }
        if let Some(pipe) = self.stderr.take() {
            pipe.drain(&mut self.stderr_chunk);
            self.keep_errors();
        }
        self.stdin = None;
    }

    fn keep_errors(&mut self) {
        if !self.stderr_chunk.is_empty() {
            self.errors.push(&self.stderr_chunk);
            self.stderr_chunk.clear();
        }
    }

    fn write(&mut self) {
        let unsent = &self.backlog[self.backlog_sent..];
        if let Some(pipe) = self.stdin.as_mut().filter(|_| !unsent.is_empty()) {
            match pipe.write(unsent) {
                Some(count) => self.backlog_sent += count,
                None => self.stdin = None,
            }
        }
        if self.backlog_sent == self.backlog.len() {
            self.backlog.clear();
            self.backlog_sent = 0;
            self.stdin.take_if(|_| self.closes_when_sent);
        }
    }
}
