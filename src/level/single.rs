//! What the kinds share whose level is one JSON file.

use std::borrow::Cow;
use std::path::Path;

use super::{Document, DocumentFile, Role, Site};
use crate::codec::json::{self, Index};
use crate::codec::{Fault, Format};

/// How much of a file is read to tell whether it is a map.
pub const GLANCE: u64 = 64 << 10;

pub(super) fn documents(site: &Site) -> Vec<Document> {
    let files = if site.is_file { vec![DocumentFile::new(site.path.clone(), Format::Json, false)] } else { Vec::new() };
    vec![Document {
        role: Role::Level,
        within: None,
        homes: vec![(Format::Json, site.path.clone())],
        files,
        conflicts: Vec::new(),
    }]
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn index(bytes: Cow<[u8]>) -> Result<Index, Fault> {
    Index::checked(bytes.into_owned())
}

/// Whether the text has this key, in UTF-16 too.
pub fn mentions(text: &[u8], key: &str) -> bool {
    let start: Vec<u8> = text.iter().take(GLANCE as usize).copied().filter(|&byte| byte != 0).collect();
    memchr::memmem::find(&start, json::quoted(key).as_bytes()).is_some()
}

/// `RRGGBB` and the like as bytes, with or without `#`.
pub fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    let digits = text
        .strip_prefix('#')
        .unwrap_or(text)
        .chars()
        .map(|digit| Some(digit.to_digit(16)? as u8))
        .collect::<Option<Vec<_>>>()?;
    match digits.len() {
        3 | 4 => Some(digits.iter().map(|digit| digit * 17).collect()),
        6 | 8 => Some(digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect()),
        _ => None,
    }
}
