//! `tester run` and its kin, driven as a user drives them.

mod again;
mod baseline;
mod basics;
mod building;
mod contest;
mod faults;
mod folder;
mod history;
mod judge;
mod quick;
mod tune;
