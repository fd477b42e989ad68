//! A solver's standard error: kept up to the cap, with every `[DATA]` line read on the way.

use std::io::{PipeReader, Read, pipe};
use std::os::fd::AsFd;
use std::process::Stdio;
use std::time::Duration;

use anyhow::Result;

use super::cases::number;
use crate::config::FeatureNames;
use crate::model::Features;
use crate::process::{Ending, Tail, sys};

const MAX_FEATURES: usize = 64;
/// A longer line is no `[DATA]` line.
const MAX_LINE: usize = 256;

/// Calls `run` with a stream for the solver's standard error, and adds what came to its ending.
pub fn listen(run: impl FnOnce(Stdio) -> Result<Ending>) -> Result<(Ending, Features)> {
    let ((source, sink), (over, running)) = (pipe()?, pipe()?);
    std::thread::scope(|scope| {
        let listener = std::thread::Builder::new().spawn_scoped(scope, || read(source, over))?;
        let ending = run(sink.into());
        drop(running);
        let (stderr, features) = super::joined(listener);
        Ok((Ending { stderr, ..ending? }, features))
    })
}

/// Reads until `over` closes. The stream's own end may never come, if a stray process holds it.
fn read(mut source: PipeReader, over: PipeReader) -> (Vec<u8>, Features) {
    let (mut tail, mut data, mut chunk) = (Tail::default(), DataLines::default(), Vec::new());
    loop {
        let sources = [&source, &over].map(|pipe| (Some(pipe.as_fd()), sys::POLLIN));
        let [is_ready, is_over] = sys::poll(sources, Duration::MAX);
        chunk.resize(sys::unread_bytes(&source), 0);
        if source.read_exact(&mut chunk).is_err() {
            break;
        }
        tail.push(&chunk);
        data.push(&chunk);
        if is_over || (is_ready && chunk.is_empty()) {
            break;
        }
    }
    data.push(b"\n");
    (tail.into_bytes(), data.features)
}

/// Finds `[DATA] name = value` in a stream. Of one name's values, the last stands.
#[derive(Default)]
struct DataLines {
    line: Vec<u8>,
    features: Features,
}

impl DataLines {
    fn push(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(piece.iter().take(MAX_LINE - self.line.len()));
            if piece.ends_with(b"\n") {
                self.take_line();
                self.line.clear();
            }
        }
    }

    fn take_line(&mut self) -> Option<()> {
        let (mark, rest) = self.line.strip_suffix(b"\n")?.trim_ascii().split_at_checked(6)?;
        let rest = mark.eq_ignore_ascii_case(b"[DATA]").then_some(rest)?;
        let (name, value) = std::str::from_utf8(rest).ok()?.split_once('=')?;
        let (name, value) = (name.trim().to_lowercase(), number(value.trim())?);
        let has_room =
            self.features.get(&name).is_some() || self.features.iter().count() < MAX_FEATURES;
        (has_room && FeatureNames::allows(&name)).then(|| self.features.set(name, value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_lines_are_found_however_the_stream_is_cut() {
        let long = format!("[DATA] long = 0.{}\n", "1".repeat(MAX_LINE));
        let stream = long
            + "[DATA] a = 1\nnoise\n[data] B=2.5\r\n[DATA] a = -3\n[DATA] score = 9\n\
               [DATA] c = NaN\n[DATA] =1+1 = 2\nsaid [DATA] d = 4\n";
        for size in [1, 7, 1000] {
            let mut data = DataLines::default();
            stream.as_bytes().chunks(size).for_each(|chunk| data.push(chunk));
            assert_eq!(data.features.iter().collect::<Vec<_>>(), [("a", -3.0), ("b", 2.5)]);
        }
    }
}
