//! Bullet Hero's libraries of themes, effects, shapes and prefabs.

mod catalogue;
pub mod transfer;

pub use catalogue::Catalogue;
pub use transfer::{Direction, Transfer};
