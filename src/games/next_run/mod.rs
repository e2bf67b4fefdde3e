//! Next Run's mods, taken together: conflicts, merge and fork.

pub mod fork;
pub mod merge;
pub mod mods;

pub use merge::MergeMods;
pub use mods::Mods;
