//! The two formats that a document can be stored in.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{blob, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Blob,
}

impl Format {
    pub const ALL: [Self; 2] = [Self::Json, Self::Blob];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Blob => "blob",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Json => Self::Blob,
            Self::Blob => Self::Json,
        }
    }

    /// The format that `bytes` begin like, whatever their file is called.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if blob::MARKS.iter().any(|mark| bytes.starts_with(*mark)) {
            return Some(Self::Blob);
        }
        matches!(json::without_bom(bytes).trim_ascii_start().first(), Some(b'{' | b'[')).then_some(Self::Json)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.extension())
    }
}

/// How JSON is laid out. A blob has one layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Compact,
    Indented,
}

/// Whether a damaged file has nothing in it that anyone could miss.
pub fn holds_no_data(bytes: &[u8]) -> bool {
    json::without_bom(bytes).iter().all(|byte| *byte == 0 || byte.is_ascii_whitespace())
}
