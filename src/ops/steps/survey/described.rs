//! Telling a described kind's folders among files that are on their way in.

use std::path::{Path, PathBuf};

use super::incoming::DescribedFile;
use crate::codec::Format;
use crate::kinds;
use crate::level::described::{Pattern, Verdict};
use crate::level::{Card, Kind, Role};

/// How many of the last names of `path` one of the `patterns` matches.
fn matched(patterns: &[Pattern], path: &Path) -> Option<usize> {
    let names: Vec<_> = path.iter().collect();
    let depth = |pattern: &Pattern| {
        let depth = pattern.depth()?;
        pattern.matches(&names[names.len().checked_sub(depth)?..].iter().collect::<PathBuf>()).then_some(depth)
    };
    patterns.iter().find_map(depth)
}

/// Whether a file has to be read whole to tell what it is.
pub fn may_matter(path: &Path) -> bool {
    kinds::file_kinds().any(|(_, described)| described.names_file(path))
        || kinds::folder_kinds().any(|(_, own)| matched(&own.markers, path).or(matched(&own.metadata, path)).is_some())
}

pub fn card_in(kind: &Kind, bytes: &[u8]) -> Card {
    kind.read(Role::Data, Format::Json, bytes.into()).map(|content| kind.card(&content)).unwrap_or_default()
}

pub fn look_into(path: &Path, bytes: &[u8]) -> Option<DescribedFile> {
    let name = Path::new(path.file_name()?);
    for (kind, described) in kinds::folder_kinds().filter(|(_, described)| !described.is_own_copy(name)) {
        if let Some(depth) = matched(&described.markers, path)
            && described.judge_bytes(bytes) == Verdict::Passes
        {
            return Some(DescribedFile { kind, marks_at: Some(depth), card: card_in(kind, bytes) });
        }
    }
    let (kind, _) = kinds::folder_kinds().find(|(_, described)| matched(&described.metadata, path).is_some())?;
    Some(DescribedFile { kind, marks_at: None, card: card_in(kind, bytes) })
}
