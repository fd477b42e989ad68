//! `tester run` and its kin, driven as a user drives them.

mod against;
mod basics;
mod faults;
mod folder;
mod history;
mod judge;
mod quick;
mod tune;
