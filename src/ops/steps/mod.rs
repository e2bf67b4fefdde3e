//! The steps that several planners need.

pub mod cloud;
pub mod copying;
pub mod encryption;
pub mod folders;
pub mod left_out;
pub mod refill;
pub mod renaming;
pub mod replace;
pub mod versions;
