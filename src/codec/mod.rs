//! Formats that belong to no game: JSON, blobs, archives, OpenPGP and pictures.

pub mod archive;
pub mod blob;
mod content;
pub mod delta;
mod fault;
mod format;
pub mod json;
pub mod markers;
pub mod pgp;
pub mod picture;
pub mod plain;
pub mod salvage;
pub mod settings;

pub use content::{Content, Encoded};
pub use fault::{Cause, Fault};
pub use format::{Format, Style, holds_no_data};
