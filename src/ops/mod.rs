//! The planners. Each turns a request into a plan, and none writes.

pub mod accept;
pub mod autosave;
pub mod backup;
pub mod convert;
pub mod copy;
pub mod create;
pub mod delete;
pub mod edit;
pub mod export;
pub mod import;
mod planner;
pub mod protect;
pub mod prune;
pub mod rename;
pub mod repair;
mod report;
pub mod restore;
pub mod steps;
pub mod tidy;
pub mod undo;

pub use backup::Backup;
pub use convert::Convert;
pub use copy::{Copy, Purpose};
pub use create::New;
pub use edit::{Edit, Save};
pub use export::Export;
pub use import::Import;
pub use planner::Planner;
pub use protect::Protect;
pub use prune::{Keep, Prune};
pub use rename::Rename;
pub use repair::{Choice, Proposal, Repair, Source};
pub use report::{ChangeReport, Report};
pub use restore::Restore;
