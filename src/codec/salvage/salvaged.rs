//! What salvage gives back.

#[derive(Debug, Default)]
pub struct Salvaged {
    /// A document that loads.
    pub json: Vec<u8>,
    pub kept: Vec<String>,
    /// Parts that were lost whole, and came from a snapshot.
    pub filled: Vec<String>,
    pub lost: Vec<String>,
    /// How much of the damaged text is in it, as [`readable_size`] counts. `None` where that cannot be told.
    pub kept_size: Option<usize>,
}

impl Salvaged {
    /// The share of the `damaged` file's text that it gives up, from 0 to 1.
    pub fn lost_share(&self, damaged: &[u8]) -> f64 {
        self.kept_size.map_or(0.0, |kept| 1.0 - kept as f64 / readable_size(damaged).max(kept).max(1) as f64)
    }
}

/// Spacing, zeros and garbage are no loss.
pub fn readable_size(bytes: &[u8]) -> usize {
    bytes.utf8_chunks().map(|chunk| chunk.valid().bytes().filter(|byte| *byte > b' ').count()).sum()
}
