//! What `tester try` prints.
