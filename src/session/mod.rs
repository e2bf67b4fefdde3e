//! What both faces do: turn a request into a plan and run it, watch for saves, and see an edit through.

pub mod demo;
mod execution;
pub mod outside;
mod request;
pub mod saves;
mod sitting;
#[cfg(test)]
mod tests;
pub mod watch;

pub use execution::run;
pub use request::{Request, propose};
