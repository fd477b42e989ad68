//! `tester CMD ARGS < in > out`, with the habits of the contests' testers: it shares standard error
//! with the solver, and exits 1 in silence if it finds that the solver has crashed.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

fn play(input: &tools::Input, solver: &mut Child) -> Result<u64, Box<dyn Error>> {
    let mut answers = BufReader::new(solver.stdout.take().ok_or("no output")?).lines();
    let mut replies = solver.stdin.take().ok_or("no input")?;
    writeln!(replies, "{} {}", input.n, input.turns)?;
    let mut total = 0;
    for _ in 0..input.turns {
        let line = answers.next().ok_or("The solver has ended early")??;
        println!("{line}");
        let payout = line.trim().parse().ok().and_then(|index: usize| input.payouts.get(index));
        let payout = payout.ok_or(format!("No such box: {line}"))?;
        writeln!(replies, "{payout}")?;
        total += payout;
    }
    Ok(total)
}

fn main() -> Result<(), Box<dyn Error>> {
    let input = tools::parse_input(&std::io::read_to_string(std::io::stdin())?);
    let mut words = std::env::args_os().skip(1);
    let mut command = Command::new(words.next().ok_or("usage: tester CMD ARGS < in > out")?);
    let mut solver = command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    match play(&input, &mut solver) {
        Ok(total) => eprintln!("Score = {total}"),
        Err(_) if solver.try_wait()?.is_some_and(|status| !status.success()) => {
            std::process::exit(1)
        }
        Err(reason) => {
            solver.kill()?;
            eprintln!("{reason}\nScore = 0");
        }
    }
    Ok(())
}
