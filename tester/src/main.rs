//! The `tester` command.

fn main() -> std::process::ExitCode {
    treant_tester::main()
}
