//! What only reads: differences, timelines, verdicts, the log, and a document as text.

pub mod cat;
pub mod course;
pub mod diff;
pub mod log;
pub mod sittings;
pub mod status;
mod subject;
pub mod timeline;
pub mod verify;

pub use subject::Subject;
