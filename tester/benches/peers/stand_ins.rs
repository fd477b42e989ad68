//! The small programs that the benchmark needs. It plays them itself, as `peers as ROLE …`.

use std::io::{self, BufRead, Read, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// The command for a role.
pub fn words(role: &str) -> Result<Vec<String>> {
    let program = std::env::current_exe()?.to_string_lossy().into_owned();
    Ok([&program, "as"].into_iter().chain(role.split(' ')).map(String::from).collect())
}

/// Plays the role that the arguments name, if they name one.
pub fn play() -> Option<Result<()>> {
    let args: Vec<String> = std::env::args().collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    (args.get(1) == Some(&"as")).then(|| match args[2..] {
        ["give-up"] => give_up(),
        ["answer"] => Ok(io::stdout().write_all(b"-1\n")?),
        ["score", _, _] => Ok(io::stdout().write_all(b"Score = 1\n")?),
        ["busy"] => {
            (0..100_000_000u64).fold(0, |sum, step| std::hint::black_box(sum ^ step));
            give_up()
        }
        ["replay", file] => replay(file),
        ["ping", turns, "bare"] => ping(turns.parse()?),
        ["ping", turns, "pinned"] => {
            let _pinned = treant_process::pin_this_thread();
            ping(turns.parse()?)
        }
        ["pong"] => pong(),
        _ => bail!("no such role"),
    })
}

/// Reads the opening and the first turn, since the contest's tester fails on a closed pipe.
fn give_up() -> Result<()> {
    let mut input = io::stdin().lock();
    let forest = treant_tools::protocol::read_forest(&mut input)?;
    treant_tools::protocol::read_turn(&mut input, forest.n, &mut Vec::new())?;
    Ok(io::stdout().write_all(b"-1\n")?)
}

fn replay(file: &str) -> Result<()> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    treant_tools::protocol::read_forest(&mut input)?;
    let mut skip_turn = || input.skip_until(b'\n').and_then(|_| input.skip_until(b'\n'));
    for line in std::fs::read(file)?.split_inclusive(|&byte| byte == b'\n') {
        skip_turn()?;
        output.write_all(line)?;
    }
    Ok(skip_turn().map(drop)?)
}

/// The floor: one write and one read a turn on each side, and nothing else.
fn ping(turns: u32) -> Result<()> {
    let mut pong = Command::new(std::env::current_exe()?);
    let mut child =
        pong.args(["as", "pong"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut to, mut from) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
    for _ in 0..turns {
        to.write_all(b"10 10\n0\n")?;
        from.read_exact(&mut [0; 2])?;
    }
    drop(to);
    Ok(child.wait().map(drop)?)
}

fn pong() -> Result<()> {
    let (mut from, mut to) = (io::stdin().lock(), io::stdout().lock());
    while from.read_exact(&mut [0; 8]).is_ok() {
        to.write_all(b"0\n")?;
    }
    Ok(())
}
