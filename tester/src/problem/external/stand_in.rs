//! What an interactive judge starts in place of the solver.
//!
//! It hands the judge's two pipes to the tester, which runs the real solver on them. So a turn
//! takes no detour, the solver's standard error never meets the judge's, and how the solver ended is
//! known whatever the judge does to its own child.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::{Context, Result};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

/// The hidden subcommand that runs [`serve`].
pub const SUBCOMMAND: &str = "internal-stand-in";

const SPACE: usize = rustix::cmsg_space!(ScmRights(2));

/// The stand-in's whole life. Says whether the solver ended well.
pub fn serve(socket: &Path) -> Result<bool> {
    let mut tester = UnixStream::connect(socket).context("the solver can be started only once")?;
    let (stdin, stdout) = (io::stdin(), io::stdout());
    let (pipes, mut space) = ([stdin.as_fd(), stdout.as_fd()], [MaybeUninit::uninit(); SPACE]);
    let mut parcel = SendAncillaryBuffer::new(&mut space);
    parcel.push(SendAncillaryMessage::ScmRights(&pipes));
    rustix::net::sendmsg(&tester, &[IoSlice::new(&[0])], &mut parcel, SendFlags::empty())?;
    let mut ended_well = [0];
    Ok(tester.read_exact(&mut ended_well).is_ok() && ended_well == [1])
}

/// The tester's side: the solver's ends of the judge's pipes. Until it is released, the judge
/// cannot tell that the solver has ended.
pub(super) struct Handover {
    pub input: File,
    pub output: File,
    stand_in: UnixStream,
}

impl Handover {
    /// `None` if the stand-in died first.
    pub fn receive(stand_in: UnixStream) -> io::Result<Option<Self>> {
        #[cfg(target_os = "linux")]
        let flags = RecvFlags::CMSG_CLOEXEC;
        #[cfg(not(target_os = "linux"))]
        let flags = RecvFlags::empty();
        let mut space = [MaybeUninit::uninit(); SPACE];
        let mut parcel = RecvAncillaryBuffer::new(&mut space);
        rustix::io::retry_on_intr(|| {
            rustix::net::recvmsg(&stand_in, &mut [IoSliceMut::new(&mut [0])], &mut parcel, flags)
        })?;
        let Some(RecvAncillaryMessage::ScmRights(pipes)) = parcel.drain().next() else {
            return Ok(None);
        };
        // Copies are closed in other cases' processes, even where the flag above does not exist.
        let pipes =
            pipes.map(|pipe| File::from(pipe).try_clone()).collect::<io::Result<Vec<_>>>()?;
        Ok(<[File; 2]>::try_from(pipes).ok().map(|[input, output]| Self {
            input,
            output,
            stand_in,
        }))
    }

    /// Lets the stand-in exit, which ends the solver's output. Returns the input, still open.
    pub fn release(mut self, ended_well: bool) -> File {
        // The judge may have killed it already.
        let _ = self.stand_in.write_all(&[ended_well.into()]);
        self.input
    }
}
