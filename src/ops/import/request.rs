//! What to import.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Import {
    /// Folders, archives, maps and pictures.
    pub sources: Vec<PathBuf>,
    /// For a picture: its columns and rows, and the pixels to scale each cell to.
    pub cells: Option<[u32; 2]>,
    pub cell_size: Option<u32>,
    pub if_here: IfHere,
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
    /// "20x15".
    pub fn parse_cells(text: &str) -> std::result::Result<[u32; 2], String> {
        let count = |text: &str| text.trim().parse().ok().filter(|count| (1..=10_000).contains(count));
        let cells = text.split_once(['x', 'X', '×']).and_then(|(columns, rows)| Some([count(columns)?, count(rows)?]));
        cells.ok_or_else(|| "give columns and rows from 1 to 10000, as in 20x15".into())
    }
}
