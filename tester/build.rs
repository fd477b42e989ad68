//! Makes the tester quick to start.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_usual = env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu");
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|list| list.contains("crt-static"));
    // Other harnesses start the tester once for each case, and relocating its tables costs a page
    // fault for each 4 KiB of them. A fixed address is known to work here.
    if is_usual && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
