//! The table of `tester standings`.
