//! Where a root keeps its levels.

pub const LEVELS_FOLDER: &str = "levels";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootLayout {
    /// Levels in `levels`, with the snapshots beside it.
    Game,
    /// Levels directly in the root, with the snapshots inside `.levelkeep`.
    Loose,
}
