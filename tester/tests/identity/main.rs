//! The tester knows what it ran: in any language, and through any wrapper.

mod attempts;
mod builds;
#[path = "../run/contest.rs"]
mod contest;
#[allow(dead_code, reason = "it also serves the tests of `run`")]
#[path = "../run/folder.rs"]
mod folder;
mod languages;
mod problem;
mod project;
mod released;
mod secrets;
mod watching;
