//! What workers print: a JSON text sequence (RFC 7464). Its separator sets a record apart from a
//! login script's greeting, and from the half line that a dying worker leaves.

use std::io::{self, Write};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use treant_core::model::{CaseResult, Fact, Warning};

const SEPARATOR: u8 = 0x1e;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// A node's name, or a host's alias.
    pub from: String,
    pub payload: Payload,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Payload {
    /// The host will run this many cases at a time.
    Ready(usize),
    Finished {
        /// The place of the solver in its batch.
        place: usize,
        result: Box<CaseResult>,
        answer: Packed,
        stderr: Packed,
        /// The files that the solver used, and those that the judge did.
        used: Box<[Vec<Fact>; 2]>,
        is_unjudged: bool,
    },
    /// The worker cannot make this seed's case as the user has it.
    Lacks(u64),
    Warning(Warning),
    /// Trouble that another try would not cure.
    Error(String),
}

/// A file, compressed and spelled in ASCII.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Packed(String);

impl Packed {
    pub fn of(bytes: &[u8]) -> Self {
        Self(BASE64_STANDARD.encode(lz4_flex::compress_prepend_size(bytes)))
    }

    pub fn unpack(&self) -> Result<Vec<u8>> {
        Ok(lz4_flex::decompress_size_prepended(&BASE64_STANDARD.decode(&self.0)?)?)
    }
}

impl Message {
    pub fn print(from: &str, payload: Payload) -> Result<()> {
        let line = Self { from: from.into(), payload }.to_line()?;
        Ok(io::stdout().write_all(&line)?)
    }

    pub fn to_line(&self) -> Result<Vec<u8>> {
        Ok([&[SEPARATOR], &serde_json::to_vec(self)?[..], b"\n"].concat())
    }

    /// The whole record that ends `line`, if there is one.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let start = line.iter().rposition(|&byte| byte == SEPARATOR)?;
        serde_json::from_slice(&line[start + 1..]).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_found_after_a_torn_one() {
        let message = Message { from: "a".into(), payload: Payload::Error("\x1e\n".into()) };
        let line = message.to_line().unwrap();
        let torn = &line[..line.len() - 2];
        assert_eq!(Message::parse(torn), None);
        assert_eq!(Message::parse(b"Welcome!\n"), None);
        assert_eq!(Message::parse(&[torn, &line].concat()), Some(message));
    }
}
