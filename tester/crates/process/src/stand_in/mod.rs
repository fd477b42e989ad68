//! What an interactive judge starts in place of the solver.
//!
//! It hands the judge's two pipes to the tester, which runs the real solver on them. So a turn
//! takes no detour, the solver's standard error never meets the judge's, and how the solver ended is
//! known whatever the judge does to its own child.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd};
pub use std::os::unix::net::UnixListener as Socket;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

use super::sys::{self, PollFlags};
use crate::files;

/// The hidden subcommand that runs [`serve`].
pub const SUBCOMMAND: &str = "internal-stand-in";

/// `small.rs`, compiled; empty on the systems that it is not written for.
const SMALL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stand-in"));
const SPACE: usize = rustix::cmsg_space!(ScmRights(2));

/// The program that stands in.
pub struct StandIn(PathBuf);

impl StandIn {
    /// The small stand-in, written to `scratch`, or the tester itself where that does not run.
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let small = scratch.join("stand-in");
        let runs = || -> Result<bool> {
            std::fs::write(&small, SMALL)?;
            files::make_executable(&small)?;
            Ok(Command::new(&small).status()?.success())
        };
        if !SMALL.is_empty() && sys::has_proc() && runs().unwrap_or(false) {
            return Ok(Self(small));
        }
        std::env::current_exe().map(Self)
    }

    /// The command for a judge to start, which calls the tester on `socket`.
    pub fn words(&self, socket: &Path) -> [OsString; 3] {
        [self.0.clone().into(), SUBCOMMAND.into(), socket.into()]
    }
}

/// The stand-in's whole life. Says whether the solver ended well.
pub fn serve(socket: &Path) -> Result<bool> {
    let mut tester = UnixStream::connect(socket).context("cannot reach the tester")?;
    let (stdin, stdout) = (io::stdin(), io::stdout());
    let (pipes, mut space) = ([stdin.as_fd(), stdout.as_fd()], [MaybeUninit::uninit(); SPACE]);
    let mut message = SendAncillaryBuffer::new(&mut space);
    message.push(SendAncillaryMessage::ScmRights(&pipes));
    rustix::net::sendmsg(&tester, &[IoSlice::new(&[0])], &mut message, SendFlags::empty())?;
    let mut ended_well = [0];
    Ok(tester.read_exact(&mut ended_well).is_ok() && ended_well == [1])
}

/// The tester's side: the solver's ends of the judge's pipes. Until it is released, the judge
/// cannot tell that the solver has ended.
pub struct Handover {
    input: File,
    output: File,
    stand_in: UnixStream,
}

impl Handover {
    /// Answers the stand-in that is calling. `None` if it died first.
    pub fn receive(socket: &Socket) -> io::Result<Option<Self>> {
        #[cfg(target_os = "linux")]
        let flags = RecvFlags::CMSG_CLOEXEC;
        #[cfg(not(target_os = "linux"))]
        let flags = RecvFlags::empty();
        let (stand_in, _) = socket.accept()?;
        let mut space = [MaybeUninit::uninit(); SPACE];
        let mut message = RecvAncillaryBuffer::new(&mut space);
        rustix::io::retry_on_intr(|| {
            rustix::net::recvmsg(&stand_in, &mut [IoSliceMut::new(&mut [0])], &mut message, flags)
        })?;
        let Some(RecvAncillaryMessage::ScmRights(mut pipes)) = message.drain().next() else {
            return Ok(None);
        };
        let Some((input, output)) = pipes.next().zip(pipes.next()) else { return Ok(None) };
        // Copies are closed in other cases' processes, even where the flag above does not exist.
        let [input, output] = [input.try_clone()?, output.try_clone()?].map(File::from);
        Ok(Some(Self { input, output, stand_in }))
    }

    /// The solver's standard input and output.
    pub fn streams(&self) -> [Option<BorrowedFd<'_>>; 2] {
        [Some(self.input.as_fd()), Some(self.output.as_fd())]
    }

    /// Whether the solver has read all that it was sent, and could be sent more.
    pub fn is_input_drained(&self) -> bool {
        sys::unread_bytes(&self.input) == 0 && !is_hung_up(&self.input)
    }

    /// Whether the judge has read all that the solver wrote.
    pub fn is_output_drained(&self) -> bool {
        sys::unread_bytes(&self.output) == 0
    }

    /// Whether the judge has stopped listening.
    pub fn is_abandoned(&self) -> bool {
        is_hung_up(&self.output)
    }

    /// Lets the stand-in exit, which ends the solver's output. Returns the input, still open.
    pub fn release(mut self, ended_well: bool) -> File {
        // The judge may have killed it already.
        let _ = self.stand_in.write_all(&[ended_well.into()]);
        self.input
    }
}

fn is_hung_up(pipe: &File) -> bool {
    sys::poll(&[(Some(pipe.as_fd()), PollFlags::HUP)], Duration::ZERO)[0]
}
