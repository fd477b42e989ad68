//! A child's standard error: kept up to a cap, with every `[DATA]` line read on the way.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::Launch;

const USUAL_CAP_KIB: usize = 64;
/// A longer line is no `[DATA]` line.
const MAX_LINE: usize = 256;
const MAX_NAMES: usize = 256;

/// The names, in lower case, and the last values of the lines `[DATA] name = value`.
pub type Data = Vec<(String, f64)>;

#[derive(Default)]
pub struct Stderr {
    /// This much is kept from the start, and as much from the end.
    half: usize,
    echo: Option<fn(&[u8])>,
    private: Option<PathBuf>,
    kept: Vec<u8>,
    dropped: usize,
    line: Vec<u8>,
    data: Data,
}

impl Stderr {
    pub fn new(launch: &Launch) -> Self {
        let half = launch.stderr_kib.unwrap_or(USUAL_CAP_KIB).saturating_mul(512);
        Self { half, echo: launch.stderr_echo, private: launch.private.clone(), ..Self::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let bytes = &*without(self.private.as_deref(), bytes);
        if let Some(echo) = self.echo {
            echo(bytes);
        }
        self.kept.extend_from_slice(bytes);
        if self.kept.len() / 4 > self.half {
            self.trim();
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(piece.iter().take(MAX_LINE - self.line.len()));
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    /// The bytes pushed so far.
    pub fn total(&self) -> usize {
        self.kept.len() + self.dropped
    }

    /// What came after the first `seen` bytes. If some of that is gone, `seen` moves past the gap.
    pub fn since(&self, seen: &mut usize) -> &[u8] {
        if self.dropped > 0 {
            *seen = (*seen).max(self.half + self.dropped);
        }
        &self.kept[*seen - self.dropped..]
    }

    /// What was kept, with a line that marks any gap, and the data.
    pub fn finish(&mut self) -> (Vec<u8>, Data) {
        self.end_line();
        self.trim();
        if self.dropped > 0 {
            let gap = format!("\n[{} bytes left out]\n", self.dropped);
            self.kept.splice(self.half..self.half, gap.into_bytes());
        }
        (std::mem::take(&mut self.kept), std::mem::take(&mut self.data))
    }

    fn trim(&mut self) {
        if self.kept.len().div_ceil(2) > self.half {
            self.dropped += self.kept.drain(self.half..self.kept.len() - self.half).len();
        }
    }

    fn end_line(&mut self) {
        if let Some((name, value)) = datum(&self.line) {
            match self.data.iter().position(|(known, _)| *known == name) {
                Some(place) => self.data[place].1 = value,
                None if self.data.len() < MAX_NAMES => self.data.push((name, value)),
                None => {}
            }
        }
        self.line.clear();
    }
}

/// `text` less every mention of `folder`.
pub fn without<'a>(folder: Option<&Path>, text: &'a [u8]) -> Cow<'a, [u8]> {
    let Some(name) = folder.map(|folder| folder.as_os_str().as_encoded_bytes()) else {
        return text.into();
    };
    let (mut kept, mut start) = (Vec::new(), 0);
    for place in memchr::memmem::find_iter(text, name) {
        kept.extend_from_slice(&text[start..place]);
        start = place + name.len();
    }
    if start == 0 { text.into() } else { [&kept, &text[start..]].concat().into() }
}

fn datum(line: &[u8]) -> Option<(String, f64)> {
    let (mark, rest) = line.trim_ascii().split_at_checked(6)?;
    let is_whole = line.len() < MAX_LINE || line.ends_with(b"\n");
    let rest = (is_whole && mark.eq_ignore_ascii_case(b"[DATA]")).then_some(rest)?;
    let (name, value) = std::str::from_utf8(rest).ok()?.split_once('=')?;
    let value = value.trim().parse().ok().filter(|value: &f64| value.is_finite())?;
    Some((name.trim().to_lowercase(), value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_lines_are_found_however_the_stream_is_cut() {
        let long = format!("[DATA] long = 0.{}\n", "1".repeat(MAX_LINE));
        let stream = long
            + "[DATA] a = 1\nnoise\n[data] B=2.5\r\n[DATA] c = NaN\n[DATA] =1+1 = 2\n\
               said [DATA] d = 4\n[DATA] a = -3";
        for size in [1, 7, 1000] {
            let mut stderr = Stderr::new(&Launch::default());
            stream.as_bytes().chunks(size).for_each(|chunk| stderr.push(chunk));
            assert_eq!(stderr.finish().1, [("a".into(), -3.0), ("b".into(), 2.5)]);
        }
    }
}
