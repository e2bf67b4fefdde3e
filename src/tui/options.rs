//! What the flags, the settings and the terminal have said about the browser.

use chrono::TimeDelta;

use super::graphics::Graphics;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub colors: bool,
    pub graphics: Graphics,
    /// Plans are shown and never run.
    pub dry_run: bool,
    /// Whether changed levels are copied at the start, and at most how often.
    pub autosave: bool,
    pub interval: TimeDelta,
    /// Whether a watcher at login is offered, if it never has been for this root.
    pub offers_service: bool,
}
