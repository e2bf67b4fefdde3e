//! What a key has done to a dialog.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    /// It stays open, and nothing else has to happen.
    Open,
    /// It stays open, and what a job found out for it is out of date.
    Changed,
    /// It stays open, under the list of keys.
    WantsHelp,
    Accepted,
    Cancelled,
}
