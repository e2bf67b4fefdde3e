//! Editing: a level's details, single values and raw text. An editor's work ends in a [`Save`].

pub mod details;
pub mod draft;
mod opened;
pub mod save;

pub use details::Details;
pub use details::Edit;
pub use opened::{Amendment, Opened, Splice};
pub use save::OnConflict;
pub use save::Save;
