//! Versions: all of a level's documents at each save, as zstd differences in `.levelkeep/versions/<key>/<series>/`.
//!
//! A series holds the saves that are surely of one level. Whose it is, is judged for the series as a whole.

mod bundle;
pub mod file;
mod keeping;
pub mod labels;
pub mod merges;
mod name;
mod save;
mod sender;
mod series;
pub mod thinning;
pub mod transfer;
mod version;
mod writing;

pub use bundle::Bundle;
pub use file::Header;
pub use keeping::{Keeping, RingCopy};
#[cfg(any(test, fuzzing))]
pub use name::Name;
pub use name::Scope;
pub use save::Source;
pub use sender::Sender;
pub use series::{Series, keys_in};
pub use version::Version;
