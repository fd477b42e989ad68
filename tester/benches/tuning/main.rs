//! The tuning benchmark.

fn main() {}
