//! Whether some bytes are JSON, and if not, why.

use serde::de::IgnoredAny;

use super::{DEPTH_LIMIT, diagnose, too_deep, without_bom};
use crate::base::position::Position;
use crate::codec::{Cause, Fault};

/// `bytes` as text, if they are one well-formed JSON value within the nesting limit.
pub fn well_formed(bytes: &[u8]) -> Result<&str, Fault> {
    let bytes = without_bom(bytes);
    if let Some(offset) = too_deep(bytes) {
        let position = Position::of(bytes, offset);
        return Err(Fault::NotUnderstood(Cause::at(
            format!("it nests deeper than the limit of {DEPTH_LIMIT}"),
            position,
        )));
    }
    let text = std::str::from_utf8(bytes).map_err(|error| diagnose::bad_encoding(bytes, error))?;
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| diagnose::bad_syntax(text, &error))?;
    Ok(text)
}

/// Where a merge has left its markers in any text.
pub fn conflict_markers_at(bytes: &[u8]) -> Option<Position> {
    let start = diagnose::conflict_marker(bytes)?;
    memchr::memmem::find(&bytes[start..], b"\n>>>>>>>").map(|_| Position::of(bytes, start))
}

pub fn has_conflict_markers(bytes: &[u8]) -> bool {
    diagnose::conflict_marker(bytes).is_some()
}
