//! Races, as their runs in the history make them up.
