//! The cores that cases may run on.
