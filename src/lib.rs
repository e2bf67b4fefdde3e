//! The code behind the `levelkeep` program.
//!
//! This library is internal: it has no API but [`run`]. Programs use the commands and their `--json` output.

mod base;
mod cli;
mod codec;
mod disk;
mod history;
mod kinds;
mod library;
mod ops;
#[cfg(test)]
mod testing;
mod tui;

pub use cli::run;
