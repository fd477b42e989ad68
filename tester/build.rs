//! Links the tester at a fixed address where that is known to work. Other harnesses start it once
//! for each case, and relocating its tables costs a page fault for each 4 KiB of them.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|list| list.contains("crt-static"));
    if !is_static
        && std::env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
