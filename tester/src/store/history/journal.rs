//! A run's results and files, appended as each case ends, so that a crash loses none of them.

use std::collections::{BTreeMap, HashSet};
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::model::{CaseFiles, CaseResult, Damage, StoredRun};

const RESULTS_FILE: &str = "results.jsonl";
const PACK_FILE: &str = "files.lz4";
/// A write outlives the process at once; only a power cut can take what is younger than this.
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

/// Where a compressed file lies in the pack: its offset and length.
type Span = (u64, usize);

#[derive(Serialize, Deserialize)]
struct Entry<R> {
    result: R,
    answer: Option<Span>,
    stderr: Option<Span>,
}

/// The writing end of a run. It holds a lock, so that one run has one writer.
pub struct Journal {
    folder: PathBuf,
    results: File,
    pack: File,
    pack_length: u64,
    last_sync: Instant,
}

impl Journal {
    pub(super) fn open(run: &StoredRun) -> Result<Option<Self>> {
        let folder = &run.folder;
        let open = |name| OpenOptions::new().create(true).append(true).open(folder.join(name));
        let results = open(RESULTS_FILE)?;
        // Some network file systems have no locks; a run there goes on without one.
        if let Err(TryLockError::WouldBlock) = results.try_lock() {
            return Ok(None);
        }
        results.set_len(read_entries(run, drop)?)?;
        let pack = open(PACK_FILE)?;
        let (folder, pack_length) = (folder.to_path_buf(), pack.metadata()?.len());
        Ok(Some(Self { folder, results, pack, pack_length, last_sync: Instant::now() }))
    }

    /// Stores one case. After an error, the journal must be opened anew.
    pub fn append(&mut self, result: &CaseResult, files: &CaseFiles) -> Result<()> {
        let mut append = || -> Result<()> {
            // The line goes last: a result that can be read always has its files.
            let (answer, stderr) = (self.pack(&files.answer)?, self.pack(&files.stderr)?);
            let mut line = serde_json::to_vec(&Entry { result, answer, stderr })?;
            line.push(b'\n');
            self.results.write_all(&line)?;
            if self.last_sync.elapsed() > SYNC_INTERVAL {
                self.sync()?;
            }
            Ok(())
        };
        append().with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    /// Waits until everything has reached the disk.
    pub fn sync(&mut self) -> std::io::Result<()> {
        self.pack.sync_data()?;
        self.results.sync_data()?;
        self.last_sync = Instant::now();
        Ok(())
    }

    fn pack(&mut self, bytes: &[u8]) -> Result<Option<Span>> {
        if bytes.is_empty() {
            return Ok(None);
        }
        let packed = lz4_flex::compress_prepend_size(bytes);
        self.pack.write_all(&packed)?;
        let span = (self.pack_length, packed.len());
        self.pack_length += packed.len() as u64;
        Ok(Some(span))
    }
}

/// Visits each whole line and returns their length. A crash may have cut the last line short.
fn read_entries(run: &StoredRun, mut visit: impl FnMut(Entry<CaseResult>)) -> Result<u64> {
    let path = run.folder.join(RESULTS_FILE);
    let mut reader = match File::open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(0),
        file => BufReader::new(file.with_context(|| format!("cannot read {}", path.display()))?),
    };
    let (mut line, mut length) = (Vec::new(), 0);
    for number in 1.. {
        line.clear();
        reader.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            break;
        }
        length += line.len() as u64;
        match serde_json::from_slice(&line) {
            Ok(entry) => visit(entry),
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(error) => (run.on_damage)(Damage::Results(anyhow!(
                "{}: line {number}: {error}",
                path.display()
            ))),
        }
    }
    Ok(length)
}

pub(super) fn results(run: &StoredRun) -> Result<Vec<CaseResult>> {
    let mut results = Vec::new();
    read_entries(run, |entry| results.push(entry.result))?;
    results.sort_by_key(|result| result.seed);
    results.dedup_by_key(|result| result.seed);
    Ok(results)
}

pub(super) fn case_files(run: &StoredRun, seeds: &[u64]) -> Result<Vec<(u64, CaseFiles)>> {
    let wanted: HashSet<u64> = seeds.iter().copied().collect();
    let mut spans = BTreeMap::new();
    read_entries(run, |entry| {
        if wanted.contains(&entry.result.seed) {
            spans.entry(entry.result.seed).or_insert((entry.answer, entry.stderr));
        }
    })?;
    let path = run.folder.join(PACK_FILE);
    let unpack = |span: Option<Span>| -> Result<Vec<u8>> {
        let Some((offset, length)) = span else { return Ok(Vec::new()) };
        let pack = File::open(&path)?;
        ensure!(offset.saturating_add(length as u64) <= pack.metadata()?.len(), "it is cut short");
        let mut packed = vec![0; length];
        pack.read_exact_at(&mut packed, offset)?;
        Ok(lz4_flex::decompress_size_prepended(&packed)?)
    };
    let files = spans.into_iter().map(|(seed, (answer, stderr))| {
        Ok((seed, CaseFiles { answer: unpack(answer)?, stderr: unpack(stderr)? }))
    });
    files.collect::<Result<_>>().with_context(|| format!("cannot read {}", path.display()))
}
