//! Builds the small stand-in that the tester carries.

use std::env;
use std::path::Path;
use std::process::Command;

const STAND_IN: &str = "src/sys/unix/stand_in/small.rs";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={STAND_IN}");
    let target = env::var("TARGET")?;
    let stand_in = Path::new(&env::var("OUT_DIR")?).join("stand-in");
    // An empty file has the tester stand in by itself, which is only slower.
    if target != "x86_64-unknown-linux-gnu" {
        std::fs::write(&stand_in, "")?;
    } else if !compile(&target, &stand_in)? {
        println!(
            "cargo::warning=cannot build {STAND_IN}; interactive cases will start more slowly"
        );
        std::fs::write(&stand_in, "")?;
    }
    Ok(())
}

fn compile(target: &str, program: &Path) -> Result<bool, Box<dyn std::error::Error>> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args([STAND_IN, "--edition=2024", "--target", target, "-o"]).arg(program);
    rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Cstrip=symbols"]);
    rustc.args(["-Crelocation-model=static", "-Clink-args=-nostdlib -static"]);
    Ok(rustc.status()?.success())
}
