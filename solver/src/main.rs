//! The AHC054 solver, on standard input and output.

fn main() -> std::process::ExitCode {
    treant_solver::main()
}
