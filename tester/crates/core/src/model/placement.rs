//! Where a run is placed: here, on ssh hosts or under Slurm.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};

/// The flags that choose an engine. The default is this machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Placement {
    pub hosts: Vec<Host>,
    pub ssh: Option<Vec<String>>,
    pub ship: Vec<PathBuf>,
    pub slurm: bool,
    pub sbatch: Vec<Vec<String>>,
    pub chunk: Option<u16>,
    /// The processors of this machine that `--cpus` named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cpus: Vec<usize>,
}

impl Placement {
    pub fn is_local(&self) -> bool {
        !self.slurm && self.hosts.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Host {
    /// As the user wrote it, without the jobs.
    pub name: String,
    pub jobs: Option<NonZeroU16>,
    /// What to give ssh after its options; `None` for this machine.
    pub destination: Option<String>,
    pub port: Option<u16>,
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (jobs, name) = match text.trim().split_once('/') {
            Some((jobs, name)) => {
                (Some(jobs.parse().ok().context("write the jobs as in 8/host")?), name)
            }
            None => (None, text.trim()),
        };
        if name == ":" {
            return Ok(Self { name: name.into(), jobs, destination: None, port: None });
        }
        // ssh itself may put the name into the shell command of a proxy.
        let is_plain = |letter: char| letter.is_alphanumeric() || "._-@:[]+".contains(letter);
        ensure!(!name.is_empty(), "a host's name is empty");
        ensure!(
            name.chars().all(is_plain) && !name.split('@').any(|part| part.starts_with('-')),
            "a host is written [JOBS/][USER@]HOST[:PORT]; options for ssh go in --ssh"
        );
        let (destination, port) = match name.rsplit_once(':') {
            // More colons are an IPv6 address, which needs brackets before a port.
            Some((rest, port)) if !rest.contains(':') || rest.ends_with(']') => {
                (rest, Some(port.parse().ok().context("the port must be a number up to 65535")?))
            }
            _ => (name, None),
        };
        let destination = Some(destination.replace(['[', ']'], ""));
        Ok(Self { name: name.into(), jobs, destination, port })
    }
}

impl TryFrom<String> for Host {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Host> for String {
    fn from(host: Host) -> Self {
        host.jobs.map_or_else(|| host.name.clone(), |jobs| format!("{jobs}/{}", host.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_is_read() {
        for (text, jobs, destination, port) in [
            (" big ", None, Some("big"), None),
            ("8/me@big.example:2222", Some(8), Some("me@big.example"), Some(2222)),
            ("::1", None, Some("::1"), None),
            ("me@[::1]:22", None, Some("me@::1"), Some(22)),
            ("3/:", Some(3), None, None),
        ] {
            let host: Host = text.parse().unwrap();
            let parts = (host.jobs.map(NonZeroU16::get), host.destination.as_deref(), host.port);
            assert_eq!(parts, (jobs, destination, port), "{text}");
            assert_eq!(String::from(host), text.trim());
        }
    }

    #[test]
    fn options_and_shell_text_are_no_hosts() {
        for text in ["", "-v", "me@-v", "a b", "a;b", "$(a)", "{}", "0/a", "a/b", "a:ssh", "2/"] {
            assert!(text.parse::<Host>().is_err(), "{text}");
        }
    }
}
