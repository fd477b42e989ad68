//! Keeping a bounded part of an unbounded stream.

/// The most of a case's standard error that is kept: half from its start, half from its end.
const STDERR_CAP: usize = 64 << 10;
const HALF: usize = STDERR_CAP / 2;

/// The start and the end of a stream.
#[derive(Debug, Default)]
pub struct Tail {
    kept: Vec<u8>,
    dropped: usize,
}

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.kept.extend_from_slice(bytes);
        if self.kept.len() > 4 * STDERR_CAP {
            self.trim();
        }
    }

    /// The bytes pushed so far.
    pub fn total(&self) -> usize {
        self.kept.len() + self.dropped
    }

    /// What was kept, with a line that marks any gap.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.trim();
        if self.dropped > 0 {
            let gap = format!("\n[{} bytes left out]\n", self.dropped);
            self.kept.splice(HALF..HALF, gap.into_bytes());
        }
        self.kept
    }

    fn trim(&mut self) {
        if self.kept.len() > STDERR_CAP {
            self.dropped += self.kept.drain(HALF..self.kept.len() - HALF).len();
        }
    }
}
