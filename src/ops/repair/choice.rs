//! What the user can choose about a repair.

use crate::codec::json::mend::encoding::Encoding;
use crate::level::document::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Source {
    /// The file itself, put right with nothing lost and nothing guessed
    Mend,
    /// The newest sound autosave
    Autosave,
    /// The newest backup with a sound copy
    Backup,
    /// The newest version with a sound copy
    Version,
    /// The newest sound one of the game's own copies
    GameCopy,
    /// Every whole part of the damaged file
    Salvage,
    /// An empty level, or default metadata
    Default,
}

impl Source {
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

/// The sources from which one lost document could come.
#[derive(Clone, Debug)]
pub struct Choice {
    pub key: Key,
    /// Best first, each with its age, its object count and what it would lose.
    pub options: Vec<(Source, String)>,
    pub picked: Option<Source>,
    /// For text that is not UTF-8: what it could be in, each with the words that would result.
    pub encodings: Vec<(&'static Encoding, String)>,
}
