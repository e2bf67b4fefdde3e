//! Zip and tar archives, clear or encrypted, as streams: memory does not grow with their size.

mod form;
mod read;
mod rewind;
mod write;

pub use form::Form;
pub use read::{Archive, safe_path};
pub use write::{Content, Member, write};

pub const MOST_ENTRIES: usize = 4096;
pub const MOST_EACH: u64 = 512 << 20;
pub const MOST_IN_ALL: u64 = 1 << 30;

/// The first entry of a zip that holds a game's whole folder, and so has higher limits.
pub const PROFILE_MARK: &str = "profile.json";
