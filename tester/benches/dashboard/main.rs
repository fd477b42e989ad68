//! The dashboard benchmark.

fn main() {}
