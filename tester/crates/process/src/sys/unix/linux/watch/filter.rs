//! The seccomp filter, and the descriptor on which its calls arrive. See `seccomp_unotify(2)`.

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::time::Duration;

use libc::{seccomp_notif, sock_filter};
use rustix::event::{PollFd, PollFlags, Timespec};

use super::calls::{ARCHITECTURE, CALLS, CallKind};
use crate::sys::system::extras::EXEMPT;
use crate::watch::Reply;

/// Has the kernel hand each call over on one processor, which is several times quicker.
const SYNC_WAKE_UP: u64 = 1;
/// From this kernel on, waiting for a call ends when nobody is left to make one, and needs no poll.
const ENDS_ITS_WAIT: [u32; 2] = [6, 12];

pub struct Notifications(pub OwnedFd);

impl Notifications {
    /// Puts the filter on this thread for good.
    pub fn install() -> io::Result<Self> {
        let mut program = program();
        let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
        let install = |flags: libc::c_ulong| {
            // Without `SPEC_ALLOW`, older kernels slow every filtered program down against Spectre.
            let flags = flags
                | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
                | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            // SAFETY: the pointer is to a whole program, and the call returns a new descriptor.
            unsafe { super::descriptor(libc::syscall(libc::SYS_seccomp, mode, flags, &program)) }
        };
        rustix::thread::set_no_new_privs(true)?;
        let ours = install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0))?;
        // SAFETY: the argument is no pointer. Kernels before 6.6 refuse it, and are only slower.
        unsafe { libc::ioctl(ours.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        Ok(Self(ours))
    }

    /// The next call. `None` once nothing carries the filter.
    pub fn next(&self) -> Option<seccomp_notif> {
        let mut polls = !super::is_kernel_at_least(ENDS_ITS_WAIT);
        loop {
            if std::mem::replace(&mut polls, true)
                && self.wait(PollFlags::IN, None).contains(PollFlags::HUP)
            {
                return None;
            }
            // SAFETY: the kernel wants zeroes, and fills in a whole structure.
            let mut waiting: seccomp_notif = unsafe { std::mem::zeroed() };
            if self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut waiting) {
                return Some(waiting);
            }
        }
    }

    /// Whether some process still carries the filter after `patience`.
    pub fn is_in_use(&self, patience: Duration) -> bool {
        !self.wait(PollFlags::empty(), Some(patience)).contains(PollFlags::HUP)
    }

    pub fn answer(&self, id: u64, reply: Reply, closes_on_exec: bool) {
        let mut response = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
        match reply {
            Reply::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Reply::Missing => response.error = -libc::ENOENT,
            Reply::Instead(file) => {
                let mut addition = libc::seccomp_notif_addfd {
                    id,
                    flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
                    srcfd: file.as_raw_fd() as u32,
                    newfd: 0,
                    newfd_flags: if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
                };
                if self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition) {
                    return;
                }
                response.error = -libc::EMFILE;
            }
        }
        // It fails only if the caller has died meanwhile.
        self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    fn wait(&self, event: PollFlags, longest: Option<Duration>) -> PollFlags {
        let mut entry = [PollFd::from_borrowed_fd(self.0.as_fd(), event)];
        let longest = longest.and_then(|longest| Timespec::try_from(longest).ok());
        let _ = rustix::io::retry_on_intr(|| rustix::event::poll(&mut entry, longest.as_ref()));
        entry[0].revents()
    }

    fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> bool {
        loop {
            // SAFETY: each request comes with the structure that the kernel has for it.
            if unsafe { libc::ioctl(self.0.as_raw_fd(), request, &raw mut *argument) } >= 0 {
                return true;
            } else if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                return false;
            }
        }
    }
}

/// Holds up the [`CALLS`], and every call of a 32-bit program, whose numbers we do not know.
fn program() -> Vec<sock_filter> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W};
    // Offsets in `struct seccomp_data`.
    const NUMBER: u32 = 0;
    const ARCH: u32 = 4;
    const ARGUMENTS: u32 = 16;
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    let skip_unless = |test, value, steps| step(BPF_JMP | test, value, 0, steps);
    let allow = step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0);
    let notify = step(BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0);

    let skip_if_native = step(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0);
    let mut program = vec![load(ARCH), skip_if_native, notify, load(NUMBER)];
    for call in CALLS {
        let mut body = Vec::new();
        if let CallKind::Stat(flags) = call.kind {
            body.push(load(ARGUMENTS + 8 * flags as u32));
            body.extend([skip_unless(BPF_JSET, libc::AT_EMPTY_PATH as u32, 1), allow]);
        }
        if [libc::SYS_openat, libc::SYS_chdir, libc::SYS_execve].contains(&call.number) {
            // The upper and the lower half of the sixth argument.
            body.extend([load(ARGUMENTS + 44), skip_unless(BPF_JEQ, EXEMPT, 3)]);
            body.extend([load(ARGUMENTS + 40), skip_unless(BPF_JEQ, call.number as u32, 1), allow]);
        }
        body.push(notify);
        program.push(skip_unless(BPF_JEQ, call.number as u32, body.len() as u8));
        program.extend(body);
    }
    program.push(allow);
    program
}
