//! Telling a map among files that are on their way in.

use std::path::Path;

use crate::codec::Format;
use crate::kinds;
use crate::level::{Kind, PutRight, Role};

/// The kind of map that a file is, by its ending and its start.
pub fn kind_of(file: &Path, start: &[u8]) -> Option<&'static Kind> {
    if start.iter().find(|byte| byte.is_ascii_graphic()) != Some(&b'{') {
        return None;
    }
    let by_ending = kinds::kind_by_ending(file).filter(|kind| kinds::is_recognised(kind, || Some(start.to_vec())));
    by_ending.or_else(|| kinds::kind_by_bytes(start))
}

/// A map in an old form, as it comes in.
pub fn upgraded(kind: &Kind, bytes: &[u8]) -> Option<(Vec<u8>, Vec<String>)> {
    kind.put_right(&kind.read(Role::Level, Format::Json, bytes.into()).ok()?, PutRight::Form)
}
