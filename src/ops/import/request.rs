//! What to import.

use std::path::PathBuf;

use crate::base::text;
use crate::level::{Card, LevelId};

#[derive(Clone, Debug, Default)]
pub struct Import {
    /// Folders, archives, maps and pictures.
    pub sources: Vec<PathBuf>,
    /// For a picture: its columns and rows, and the pixels to scale each cell to.
    pub cells: Option<[u32; 2]>,
    pub cell_size: Option<u32>,
    pub if_here: IfHere,
    /// Of the levels in a source, just these: each by its name, its folder or its id.
    pub only: Vec<String>,
}

/// What becomes of a level that the root has already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IfHere {
    /// It comes in as another, with a new id.
    #[default]
    Beside,
    /// It takes that one's place, unless that has changed too.
    Update,
    /// Even then.
    Replace,
}

impl Import {
    /// Whether it is for the level with this folder and card.
    pub fn wants(&self, folder: &str, card: &Card) -> bool {
        self.only.is_empty() || self.only.iter().any(|word| names(word, folder, card))
    }
    /// "20x15".
    pub fn parse_cells(text: &str) -> std::result::Result<[u32; 2], String> {
        let count = |text: &str| text.trim().parse().ok().filter(|count| (1..=10_000).contains(count));
        let cells = text.split_once(['x', 'X', '×']).and_then(|(columns, rows)| Some([count(columns)?, count(rows)?]));
        cells.ok_or_else(|| "give columns and rows from 1 to 10000, as in 20x15".into())
    }
}

pub fn names(word: &str, folder: &str, card: &Card) -> bool {
    word == folder || text::fold(word) == text::fold(&card.name) || (card.id.is_some() && LevelId::new(word) == card.id)
}
