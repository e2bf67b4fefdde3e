//! The sentences and pictures that both faces show.

pub mod batches;
pub mod changes;
pub mod collections;
pub mod cover;
pub mod kinds;
mod levels;
pub mod mods;
mod past;
pub mod plans;
pub mod status;
pub mod versions;

pub use changes::differences;
pub use levels::{Measure, card, finding, readiness, tally};
pub use mods::conflicts;
pub use past::{log, verdicts};
