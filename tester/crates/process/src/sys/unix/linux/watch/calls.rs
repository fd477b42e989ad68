//! The system calls that name a file, and what each is about to do with it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use libc::{c_long, seccomp_notif};

use crate::watch::Access;

#[cfg(target_arch = "x86_64")]
pub const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
pub const ARCHITECTURE: u32 = 0xc000_00b7;

/// No file of a program is behind these sockets: the C library asks the first three for users'
/// names, and the last is the tester's own.
const HARMLESS_SOCKETS: [&[u8]; 4] = [b"/nscd/", b"/systemd/", b"/sss/", b"/tester-"];

/// A call, and the places of its arguments.
pub struct FileCall {
    pub number: c_long,
    /// The descriptor of the folder that a relative path starts from.
    folder: Option<usize>,
    path: usize,
    pub kind: CallKind,
}

#[derive(Clone, Copy)]
pub enum CallKind {
    Plain(Access),
    /// With the place of its flags.
    Open(usize),
    /// With that of a structure whose first field is the flags.
    OpenHow(usize),
    /// With that of its flags. `AT_EMPTY_PATH` makes it `fstat`, which names no file.
    Stat(usize),
    Connect,
}

const fn plain(number: c_long, path: usize, kind: CallKind) -> FileCall {
    FileCall { number, folder: None, path, kind }
}

const fn at(number: c_long, folder: usize, kind: CallKind) -> FileCall {
    FileCall { number, folder: Some(folder), path: folder + 1, kind }
}

const LOOK: CallKind = CallKind::Plain(Access::Look);
const WRITE: CallKind = CallKind::Plain(Access::Write);
const RUN: CallKind = CallKind::Plain(Access::Run);

pub const CALLS: &[FileCall] = &[
    at(libc::SYS_openat, 0, CallKind::Open(2)),
    at(libc::SYS_openat2, 0, CallKind::OpenHow(2)),
    at(libc::SYS_newfstatat, 0, CallKind::Stat(3)),
    at(libc::SYS_statx, 0, CallKind::Stat(2)),
    at(libc::SYS_faccessat, 0, LOOK),
    at(libc::SYS_faccessat2, 0, LOOK),
    plain(libc::SYS_chdir, 0, LOOK),
    plain(libc::SYS_execve, 0, RUN),
    at(libc::SYS_execveat, 0, RUN),
    at(libc::SYS_renameat2, 2, WRITE),
    at(libc::SYS_linkat, 2, WRITE),
    at(libc::SYS_symlinkat, 1, WRITE),
    plain(libc::SYS_truncate, 0, WRITE),
    plain(libc::SYS_connect, 1, CallKind::Connect),
    #[cfg(target_arch = "aarch64")]
    at(38, 2, WRITE), // renameat
    #[cfg(target_arch = "x86_64")]
    at(libc::SYS_renameat, 2, WRITE),
    #[cfg(target_arch = "x86_64")]
    plain(libc::SYS_open, 0, CallKind::Open(1)),
    #[cfg(target_arch = "x86_64")]
    plain(libc::SYS_creat, 0, WRITE),
    #[cfg(target_arch = "x86_64")]
    plain(libc::SYS_stat, 0, LOOK),
    #[cfg(target_arch = "x86_64")]
    plain(libc::SYS_lstat, 0, LOOK),
    #[cfg(target_arch = "x86_64")]
    plain(libc::SYS_access, 0, LOOK),
    #[cfg(target_arch = "x86_64")]
    plain(libc::SYS_rename, 1, WRITE),
    #[cfg(target_arch = "x86_64")]
    plain(libc::SYS_link, 1, WRITE),
    #[cfg(target_arch = "x86_64")]
    plain(libc::SYS_symlink, 1, WRITE),
];

/// What a waiting call is about. It is unknown if it is a server, or we may not read it.
pub enum Operand {
    File { path: PathBuf, access: Access, closes_on_exec: bool },
    Nothing,
    Unknown,
}

pub fn operand(waiting: &seccomp_notif) -> Operand {
    let call = CALLS.iter().find(|call| call.number == c_long::from(waiting.data.nr));
    match call.filter(|_| waiting.data.arch == ARCHITECTURE).map(|call| decode(call, waiting)) {
        Some(Ok(operand)) => operand,
        // The caller has died, or gave an address or a descriptor that the kernel will refuse too.
        Some(Err(error)) if error.kind() != ErrorKind::PermissionDenied => Operand::Nothing,
        _ => Operand::Unknown,
    }
}

fn decode(call: &FileCall, waiting: &seccomp_notif) -> std::io::Result<Operand> {
    let pid = waiting.pid;
    let arguments = waiting.data.args;
    let (access, flags) = match call.kind {
        CallKind::Plain(access) => (access, 0),
        CallKind::Stat(_) => (Access::Look, 0),
        CallKind::Open(flags) => opening(arguments[flags]),
        CallKind::OpenHow(how) => {
            let mut flags = [0; 8];
            read(pid, arguments[how], &mut flags)?;
            opening(u64::from_ne_bytes(flags))
        }
        CallKind::Connect => {
            let mut address = vec![0; (arguments[2] as usize).min(128)];
            read(pid, arguments[call.path], &mut address)?;
            let is_named = |name: &&[u8]| memchr::memmem::find(&address, name).is_some();
            let is_harmless = HARMLESS_SOCKETS.iter().any(is_named);
            return Ok(if is_harmless { Operand::Nothing } else { Operand::Unknown });
        }
    };
    let mut path = read_path(pid, arguments[call.path])?;
    if path.as_os_str().is_empty() {
        return Ok(Operand::Nothing);
    }
    if path.is_relative() {
        let start = match call.folder.map(|place| arguments[place] as i32) {
            None | Some(libc::AT_FDCWD) => format!("/proc/{pid}/cwd"),
            Some(descriptor) => format!("/proc/{pid}/fd/{descriptor}"),
        };
        path = fs::read_link(start)?.join(path);
    }
    Ok(Operand::File { path, access, closes_on_exec: flags & libc::O_CLOEXEC != 0 })
}

fn opening(flags: u64) -> (Access, i32) {
    let flags = flags as i32;
    let access = match flags & libc::O_ACCMODE {
        _ if flags & libc::O_PATH != 0 => Access::Look,
        libc::O_RDONLY => Access::Read,
        libc::O_RDWR if flags & (libc::O_TRUNC | libc::O_EXCL) == 0 => Access::Update,
        _ => Access::Write,
    };
    (access, flags)
}

fn read_path(pid: u32, mut address: u64) -> std::io::Result<PathBuf> {
    // No piece crosses a page, since the next one may not be mapped.
    const PIECE: u64 = 256;
    let mut path = Vec::new();
    while path.len() < libc::PATH_MAX as usize {
        let mut piece = [0; PIECE as usize];
        let piece = &mut piece[..(PIECE - address % PIECE) as usize];
        read(pid, address, piece)?;
        let end = memchr::memchr(0, piece);
        path.extend_from_slice(&piece[..end.unwrap_or(piece.len())]);
        if end.is_some() {
            break;
        }
        address += piece.len() as u64;
    }
    Ok(OsString::from_vec(path).into())
}

/// Reads another process's memory.
fn read(pid: u32, address: u64, into: &mut [u8]) -> std::io::Result<()> {
    let ours = libc::iovec { iov_base: into.as_mut_ptr().cast(), iov_len: into.len() };
    let theirs = libc::iovec { iov_base: address as *mut _, iov_len: into.len() };
    // SAFETY: the kernel writes only to `into`, and checks the other address itself.
    if unsafe { libc::process_vm_readv(pid as _, &ours, 1, &theirs, 1, 0) } >= 0 {
        return Ok(());
    }
    // Containers that forbid ptrace forbid that call with it.
    File::open(format!("/proc/{pid}/mem"))?.read_exact_at(into, address)
}
