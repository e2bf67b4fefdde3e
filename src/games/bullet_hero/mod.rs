//! Bullet Hero's libraries of themes, effects, shapes and prefabs, and its collections.

mod belongings;
mod catalogue;
pub mod collections;
pub mod transfer;

pub use catalogue::{Catalogue, Collection};
pub use collections::ExportCollection;
pub use transfer::{Direction, Transfer};
