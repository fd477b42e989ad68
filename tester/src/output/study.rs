//! What `tester tune` prints.
