//! What testers need of the system to share one machine.

use std::ffi::CString;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::event::PollFlags;

use super::guardian::TAG_VARIABLE;
use super::pipe::{Waitable, wait_for_any};

/// A private folder that is the same for all of this user's processes, whatever their `TMPDIR`.
pub fn users_folder(name: &str) -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = PathBuf::from(format!("/tmp/{name}-{user}"));
    let made = DirBuilder::new().mode(0o700).create(&folder);
    let meta = fs::symlink_metadata(&folder).map_err(|error| made.err().unwrap_or(error))?;
    if meta.is_dir() && meta.uid() == user && meta.mode() & 0o077 == 0 {
        return Ok(folder);
    }
    Err(io::Error::other(format!("{} is not private to this user", folder.display())))
}

/// Whether this process descends from a solver, a judge or a build of another tester.
pub fn is_supervised() -> bool {
    std::env::var_os(TAG_VARIABLE).is_some()
}

/// A named pipe by which any process can wake this one.
pub struct Bell(File);

impl Bell {
    pub fn new(path: &Path) -> io::Result<Self> {
        let name = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: the pointer is to a whole string.
        if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
            return Err(io::Error::last_os_error());
        }
        // With a writer of its own, it never reads as closed.
        without_waiting().read(true).open(path).map(Self)
    }

    pub fn ring(&self) {
        let _ = (&self.0).write(b"!");
    }

    /// Rings another's, if that is still there.
    pub fn ring_at(path: &Path) {
        without_waiting().open(path).map(Self).iter().for_each(Self::ring);
    }

    /// Says whether it has rung since the last call. It may end early.
    pub fn wait(&self, timeout: Duration) -> bool {
        wait_for_any(&[Waitable::new(&self.0, PollFlags::IN)], timeout);
        (&self.0).read(&mut [0; 1024]).is_ok_and(|count| count > 0)
    }
}

fn without_waiting() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).custom_flags(libc::O_NONBLOCK);
    options
}

/// The processor cores of a Mac: its performance cores if it has two kinds, and else all.
#[cfg(target_os = "macos")]
pub fn fast_cores() -> Option<usize> {
    [c"hw.perflevel0.physicalcpu", c"hw.physicalcpu"].into_iter().find_map(|name| {
        let mut count: libc::c_int = 0;
        let mut size = size_of_val(&count);
        let place = (&raw mut count).cast();
        // SAFETY: the pointers are to a whole string, and to a value of the size that is given.
        let code =
            unsafe { libc::sysctlbyname(name.as_ptr(), place, &mut size, std::ptr::null_mut(), 0) };
        (code == 0 && count > 0).then_some(count as usize)
    })
}

#[cfg(not(target_os = "macos"))]
pub fn fast_cores() -> Option<usize> {
    None
}

pub use super::pinning::{allowed_cpus, keep_thread_on};
