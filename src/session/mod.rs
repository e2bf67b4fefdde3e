//! What both faces do: say which actions apply, turn a request into a plan and run it, watch for saves, and see an
//! edit through.

pub mod demo;
mod execution;
pub mod merging;
pub mod offers;
pub mod outside;
mod prepared;
mod request;
pub mod restoring;
pub mod saves;
pub mod selection;
pub mod sitting;
#[cfg(test)]
mod tests;
mod versions;
pub mod watch;

pub use execution::run;
pub use prepared::{Prepared, repair_in_short, settled};
pub use request::{Request, propose};
