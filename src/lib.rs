//! The code behind the `levelkeep` program.
//!
//! This library is internal: it has no API but [`run`]. Programs use the commands and their `--json` output.

mod base;
mod cli;
mod codec;
mod disk;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod games;
mod history;
mod kinds;
mod level;
mod library;
mod ops;
mod present;
mod query;
mod session;
#[cfg(test)]
mod testing;
mod tui;

pub use crate::cli::run;
