//! The steps that several planners need.

pub mod arrival;
pub mod bringing_in;
pub mod cloud;
pub mod combining;
pub mod companions;
pub mod copying;
pub mod describe;
pub mod encryption;
pub mod folders;
pub mod left_out;
pub mod refill;
pub mod renaming;
pub mod replace;
pub mod survey;
pub mod versions;
