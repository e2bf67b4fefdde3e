//! Commands that only one game has, a folder each.

pub mod bullet_hero;
pub mod next_run;
