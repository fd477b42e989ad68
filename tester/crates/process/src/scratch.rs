//! Scratch folders that go however the tester goes.
//!
//! The tester removes one when it is done with it, and the guardian if the tester is killed. If both
//! die, as in a power cut, the next scratch folder that is made in the same place clears it away.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result};
use rustix::fs::StatVfsMountFlags;
use rustix::process::{self, Pid};
use tempfile::TempDir;

use super::{guardian, sys};

/// A folder's name goes on with its owner's process id.
const PREFIX: &str = "tester-";
/// The longest parent that leaves room for a socket's path, which may have about 100 bytes.
const MAX_PARENT: usize = 60;
const SHARED_MEMORY: &str = "/dev/shm";
const MIN_FREE_MEMORY: u64 = 4 << 30;

#[cfg(target_os = "linux")]
const UNFIT: StatVfsMountFlags = StatVfsMountFlags::RDONLY.union(StatVfsMountFlags::NOEXEC);
#[cfg(not(target_os = "linux"))]
const UNFIT: StatVfsMountFlags = StatVfsMountFlags::RDONLY;

/// A folder that no other user can enter.
pub struct Scratch {
    folder: TempDir,
    /// Shows that the folder is in use to a tester that cannot see our process id.
    _lock: File,
}

impl Scratch {
    /// In the system's folder for temporary files, with a short path.
    pub fn new() -> Result<Self> {
        let usual = std::path::absolute(std::env::temp_dir())?;
        Self::within(if usual.as_os_str().len() <= MAX_PARENT { &usual } else { Path::new("/tmp") })
    }

    /// For many short-lived files: in memory, if there is ample room and `TMPDIR` is not set.
    pub fn quick() -> Result<Self> {
        let is_ample = |room: rustix::fs::StatVfs| {
            room.f_bavail.saturating_mul(room.f_frsize) >= MIN_FREE_MEMORY
                && !room.f_flag.intersects(UNFIT)
        };
        let is_allowed = sys::has_proc() && std::env::var_os("TMPDIR").is_none();
        if is_allowed && rustix::fs::statvfs(SHARED_MEMORY).is_ok_and(is_ample) {
            return Self::within(Path::new(SHARED_MEMORY)).or_else(|_| Self::new());
        }
        Self::new()
    }

    /// In `parent`, which is made if need be. The path is absolute.
    pub fn within(parent: &Path) -> Result<Self> {
        let make = || -> std::io::Result<Self> {
            fs::create_dir_all(parent)?;
            for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
                remove_if_stale(&entry.path());
            }
            let folder = tempfile::Builder::new()
                .prefix(&format!("{PREFIX}{}-", std::process::id()))
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(std::path::absolute(parent)?)?;
            guardian::remove_later(folder.path());
            let lock = File::open(folder.path())?;
            // Where a folder cannot be locked, nobody can take it for stale either.
            let _ = lock.try_lock();
            Ok(Self { folder, _lock: lock })
        };
        make().with_context(|| format!("cannot make a scratch folder in {}", parent.display()))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn remove_if_stale(folder: &Path) -> Option<()> {
    let (owner, _) = folder.file_name()?.to_str()?.strip_prefix(PREFIX)?.split_once('-')?;
    let owner = Pid::from_raw(owner.parse().ok()?)?;
    let meta = fs::symlink_metadata(folder).ok()?;
    let is_ours =
        meta.is_dir() && meta.uid() == process::geteuid().as_raw() && meta.mode() & 0o077 == 0;
    if is_ours && process::test_kill_process(owner) == Err(rustix::io::Errno::SRCH) {
        File::open(folder).ok()?.try_lock().ok()?;
        fs::remove_dir_all(folder).ok()?;
    }
    Some(())
}
