//! Helper programs that the caller talks to itself, such as ssh and GNU Parallel.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use super::calls::{self, Pid, Signal};
use super::guardian;

/// Gives `command` a process group of its own, which Ctrl-C at the terminal does not reach.
pub fn own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// A program in a group of its own, which is killed when this is dropped or the tester dies.
pub struct Detached(pub Child);

impl Detached {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        guardian::start();
        let child = own_group(command).spawn()?;
        guardian::watch(child.id() as Pid);
        Ok(Self(child))
    }

    /// Does to the program what Ctrl-C would. Call it only before the program has been waited for.
    pub fn interrupt(&self) {
        calls::signal(self.0.id() as Pid, Signal::INT);
    }
}

impl Drop for Detached {
    fn drop(&mut self) {
        let group = self.0.id() as Pid;
        calls::signal_group(group, Signal::KILL);
        guardian::release(group);
        let _ = self.0.wait();
    }
}
