//! What to import.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Import {
    /// Folders, archives, maps and pictures.
    pub sources: Vec<PathBuf>,
    /// For a picture: its columns and rows, and the pixels to scale each cell to.
    pub cells: Option<[u32; 2]>,
    pub cell_size: Option<u32>,
}

impl Import {
    /// "20x15".
    pub fn parse_cells(text: &str) -> std::result::Result<[u32; 2], String> {
        let count = |text: &str| text.trim().parse().ok().filter(|count| (1..=10_000).contains(count));
        let cells = text.split_once(['x', 'X', '×']).and_then(|(columns, rows)| Some([count(columns)?, count(rows)?]));
        cells.ok_or_else(|| "give columns and rows from 1 to 10000, as in 20x15".into())
    }
}
