//! The ways in which an answer can be illegal.

use std::error::Error;
use std::fmt;

use crate::grid::Cell;

/// A broken rule. Each scores 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A treant on a cell that the adventurer has seen.
    Revealed(Cell),
    /// A treant on a tree or another treant.
    NotEmpty(Cell),
    /// A treant on the flower.
    Flower(Cell),
    /// This token is not the kind of number that belongs there.
    NotANumber(String),
    /// A count outside -1..=N², or a coordinate outside 0..N.
    OutOfRange(String),
    /// A line has fewer coordinates than its count says.
    MissingTokens,
    /// A line has more coordinates than its count says.
    ExtraTokens,
    /// The answer ends before the adventurer arrives.
    Unfinished,
    /// The answer goes on after the adventurer has arrived.
    ExtraLines,
    /// The queue ran out, as it does once the flower is walled off.
    CutOff,
}

impl Fault {
    /// A short fixed name, for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Fault::Revealed(_) => "revealed",
            Fault::NotEmpty(_) => "not-empty",
            Fault::Flower(_) => "flower",
            Fault::NotANumber(_) => "not-a-number",
            Fault::OutOfRange(_) => "out-of-range",
            Fault::MissingTokens => "missing-tokens",
            Fault::ExtraTokens => "extra-tokens",
            Fault::Unfinished => "unfinished",
            Fault::ExtraLines => "extra-lines",
            Fault::CutOff => "cut-off",
        }
    }

    /// The cell that should not have been planted, if that is the fault.
    pub fn cell(&self) -> Option<Cell> {
        match *self {
            Fault::Revealed(cell) | Fault::NotEmpty(cell) | Fault::Flower(cell) => Some(cell),
            _ => None,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Revealed(cell) => write!(f, "{} is already revealed", cell),
            Fault::NotEmpty(cell) => write!(f, "{} is not empty", cell),
            Fault::Flower(cell) => write!(f, "{} holds the flower", cell),
            Fault::NotANumber(token) => write!(f, "`{}` is not a count or a coordinate", token),
            Fault::OutOfRange(token) => write!(f, "{} is out of range", token),
            Fault::MissingTokens => f.write_str("the line has too few numbers"),
            Fault::ExtraTokens => f.write_str("the line has too many numbers"),
            Fault::Unfinished => f.write_str("the answer ends before the flower is reached"),
            Fault::ExtraLines => f.write_str("lines follow the arrival at the flower"),
            Fault::CutOff => f.write_str("the flower is cut off: no destination is left"),
        }
    }
}

impl Error for Fault {}

/// A fault, and when it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Foul {
    /// The broken rule.
    pub fault: Fault,
    /// The turn, counted from 1.
    pub turn: u32,
}

impl fmt::Display for Foul {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, turn {})", self.fault, self.fault.code(), self.turn)
    }
}

impl Error for Foul {}
