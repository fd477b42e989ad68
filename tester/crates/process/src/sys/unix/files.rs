//! Permissions, links, and the folders for temporary files.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::fs::StatVfsMountFlags;
use rustix::process::{self, Pid};

use crate::files::Stamp;

/// The permissions, in the octal form in which the history keeps them.
pub fn mode_of(path: &Path) -> Option<u32> {
    Some(fs::metadata(path).ok()?.mode() & 0o777)
}

pub fn set_mode(path: &Path, mode: u32) -> Result<()> {
    Ok(fs::set_permissions(path, Permissions::from_mode(mode & 0o777))?)
}

pub fn is_executable(path: &Path) -> bool {
    mode_of(path).is_some_and(|mode| mode & 0o111 != 0)
}

pub fn make_executable(path: &Path) -> Result<()> {
    let mode = fs::metadata(path)?.mode();
    Ok(fs::set_permissions(path, Permissions::from_mode(mode | (mode & 0o444) >> 2))?)
}

/// Has `builder` make its file or folder with these permissions.
pub fn with_mode(builder: &mut tempfile::Builder<'_, '_>, mode: u32) {
    builder.permissions(Permissions::from_mode(mode));
}

/// How many names a file has.
pub fn link_count(meta: &Metadata) -> u64 {
    meta.nlink()
}

impl From<&Metadata> for Stamp {
    fn from(meta: &Metadata) -> Self {
        Self {
            size: meta.len(),
            node: (meta.dev(), meta.ino()),
            modified: (meta.mtime(), meta.mtime_nsec()),
            changed: (meta.ctime(), meta.ctime_nsec()),
        }
    }
}

impl Stamp {
    /// Whether our standard output or error goes to this file.
    pub fn is_our_output(self) -> bool {
        let is_it = |name: &str| Self::of(name.as_ref()).is_some_and(|it| it.node.1 == self.node.1);
        is_it("/dev/stdout") || is_it("/dev/stderr")
    }
}

/// Whether `path` is one of the system's programs, which are never copied.
pub fn is_system_program(path: &Path) -> bool {
    ["/bin", "/usr/bin"].iter().any(|folder| path.starts_with(folder))
}

/// Opens a folder, so that it can be locked.
pub fn open_folder(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// A folder for temporary files that leaves room for a socket's path, of about 100 bytes.
pub fn short_temp_dir() -> io::Result<PathBuf> {
    const MAX_LENGTH: usize = 60;
    let usual = std::path::absolute(std::env::temp_dir())?;
    Ok(if usual.as_os_str().len() <= MAX_LENGTH { usual } else { "/tmp".into() })
}

/// A folder for temporary files in memory, if there is ample room and `TMPDIR` is not set.
pub fn memory_folder() -> Option<&'static Path> {
    const FOLDER: &str = "/dev/shm";
    const MIN_FREE_BYTES: u64 = 4 << 30;
    #[cfg(target_os = "linux")]
    const UNFIT: StatVfsMountFlags = StatVfsMountFlags::RDONLY.union(StatVfsMountFlags::NOEXEC);
    #[cfg(not(target_os = "linux"))]
    const UNFIT: StatVfsMountFlags = StatVfsMountFlags::RDONLY;

    let is_allowed = super::has_proc() && std::env::var_os("TMPDIR").is_none();
    let room = is_allowed.then(|| rustix::fs::statvfs(FOLDER))?.ok()?;
    let is_ample = room.f_bavail.saturating_mul(room.f_frsize) >= MIN_FREE_BYTES;
    (is_ample && !room.f_flag.intersects(UNFIT)).then_some(Path::new(FOLDER))
}

/// Whether `folder` is private to this user, and the process that `std::process::id` called `owner`
/// has gone.
pub fn is_abandoned(folder: &Path, owner: u32) -> bool {
    let is_ours = |meta: Metadata| {
        meta.is_dir() && meta.uid() == process::geteuid().as_raw() && meta.mode() & 0o077 == 0
    };
    let has_gone = |owner| process::test_kill_process(owner) == Err(rustix::io::Errno::SRCH);
    fs::symlink_metadata(folder).is_ok_and(is_ours)
        && owner.try_into().ok().and_then(Pid::from_raw).is_some_and(has_gone)
}
