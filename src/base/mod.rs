//! What every layer shares: errors, the clock, text for people, safe names and system calls.

pub mod clock;
pub mod error;
pub mod line;
pub mod names;
pub mod password;
pub mod platform;
pub mod text;

pub mod position;
