//! What both faces do over time, beyond one plan.

pub mod saves;
pub mod watch;
