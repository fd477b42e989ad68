//! `tester completions`

use anyhow::Result;

use super::{Exit, print};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tester completions bash > ~/.local/share/bash-completion/completions/tester"
)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args, all: clap::Command) -> Result<Exit> {
    // The generators would offer the hidden subcommands too.
    let offered = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command =
        clap::Command::new("tester").version(env!("CARGO_PKG_VERSION")).subcommands(offered);
    command = command.args(all.get_arguments());
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "tester", &mut script);
    print(script)?;
    Ok(Exit::Success)
}
