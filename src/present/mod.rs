//! The sentences and pictures that both faces show.

pub mod cover;
mod levels;
mod mods;
mod past;
pub mod plans;
pub mod status;
pub mod versions;

pub use levels::{Measure, card, finding, tally};
pub use mods::conflicts;
pub use past::{differences, log, verdicts};
