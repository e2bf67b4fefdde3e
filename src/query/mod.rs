//! What only reads: differences, timelines, verdicts, the log, and a document as text.

pub mod cat;
pub mod diff;
pub mod log;
mod subject;
pub mod timeline;
pub mod verify;

pub use subject::Subject;
