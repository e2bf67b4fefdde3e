//! What only reads: differences, timelines, verdicts, the log, and a document as text.

pub mod ancestry;
pub mod cat;
pub mod course;
pub mod diff;
pub mod duplicates;
pub mod edition;
pub mod log;
pub mod readiness;
pub mod sittings;
pub mod status;
mod subject;
pub mod timeline;
pub mod verify;

pub use subject::Subject;
