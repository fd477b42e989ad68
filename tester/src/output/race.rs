//! A race as a terminal shows it.
