//! Next Run's mods, taken together: their order, conflicts, entities, merge and fork.

mod entity;
pub mod fork;
pub mod merge;
pub mod mods;
pub mod order;

pub use entity::Entity;
pub use merge::MergeMods;
pub use mods::Mods;
pub use order::{Reorder, Towards};
