//! Targets, cached by case hash. The cache only saves time, so trouble with it is never an error.

use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::path::Path;

use treant_tools::Case;

/// Lines of `hash target.`; the full stop shows that a line was written whole.
const FILE: &str = "ahc054-targets-1.txt";

pub struct Targets {
    known: HashMap<String, u32>,
    file: Option<File>,
}

impl Targets {
    pub fn open(cache: &Path) -> Self {
        let mut options = OpenOptions::new();
        options.read(true).append(true).create(true);
        let file = options.open(cache.join(FILE)).ok();
        let mut bytes = Vec::new();
        let _ = file.as_ref().map(|mut file| file.read_to_end(&mut bytes));
        let entry = |line: &str| {
            let (hash, target) = line.strip_suffix('.')?.split_once(' ')?;
            Some((hash.to_string(), target.parse().ok()?))
        };
        Self { known: String::from_utf8_lossy(&bytes).lines().filter_map(entry).collect(), file }
    }

    pub fn get(&self, hash: &str, case: &Case) -> u32 {
        self.known.get(hash).copied().unwrap_or_else(|| {
            let target = treant_tools::target(case);
            let line = format!("{hash} {target}.\n");
            let _ = self.file.as_ref().map(|mut file| file.write_all(line.as_bytes()));
            target
        })
    }
}
