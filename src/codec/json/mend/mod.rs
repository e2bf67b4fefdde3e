//! Puts JSON right where that loses nothing and guesses nothing, and lists each fix.

pub mod encoding;
pub mod syntax;
#[cfg(test)]
mod tests;

use super::diagnose::{self, lacks_outer_braces};
use super::{indents, well_formed, without_bom};
use crate::base::position::Position;

#[derive(Debug, Default)]
pub struct Mended {
    pub bytes: Vec<u8>,
    /// Each with its place in the damaged file.
    pub fixes: Vec<String>,
    /// Set when the syntax alone cannot rule out another reading, so a schema must vouch for the result:
    /// a dropped tail might be members cut off by a stray bracket, and `[1,5]` might be one number.
    pub needs_vouching: bool,
}

/// `None` for a file that is well formed already, or that could be meant in more than one way.
pub fn mend(bytes: &[u8]) -> Option<Mended> {
    if diagnose::conflict_marker(bytes).is_some() {
        return None;
    }
    let mended = match diagnose::utf_16(bytes) {
        Some(encoding) => from_utf_16(bytes, encoding),
        None => mend_utf_8(bytes),
    };
    mended.filter(|mended| !mended.fixes.is_empty())
}

/// Puts right only how the text is stored: its encoding, or padding at its end. Its syntax is not looked at.
pub fn mend_storage(bytes: &[u8]) -> Option<Mended> {
    let (bytes, fix) = match diagnose::utf_16(bytes) {
        Some(encoding) => {
            let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
            (text.into_owned().into_bytes(), format!("{}: saved as UTF-8 instead of UTF-16", Position::START))
        }
        None => {
            let end = bytes.iter().rposition(|&byte| byte != 0).filter(|last| last + 1 < bytes.len())? + 1;
            let position = Position::of(without_bom(&bytes[..end]), end);
            (bytes[..end].to_vec(), format!("{position}: removed the NUL padding"))
        }
    };
    Some(Mended { bytes, fixes: vec![fix], needs_vouching: false })
}

fn mend_utf_8(bytes: &[u8]) -> Option<Mended> {
    let text = without_bom(bytes);
    let mark = &bytes[..bytes.len() - text.len()];
    let (whole, fix) = if lacks_outer_braces(text) {
        ([mark, b"{", text.trim_ascii_end(), b"\n}\n"].concat(), format!("{}: added the outer braces", Position::START))
    } else if let Some(missing) = indents::missing_bracket(text) {
        if !missing.fits_only_there(text) {
            return None;
        }
        let (at, closer) = missing.insertion(text);
        let fix = format!("{}: added a missing {}", Position::of(text, at), char::from(missing.closer));
        ([mark, &text[..at], &closer, &text[at..]].concat(), fix)
    } else {
        return mend_slips(bytes);
    };
    // With a bracket of our own in it, nothing may be dropped as a tail.
    if !syntax::is_one_document(without_bom(&whole)) {
        return None;
    }
    let mut mended = mend_slips(&whole)?;
    mended.fixes.insert(0, fix);
    Some(mended)
}

fn mend_slips(bytes: &[u8]) -> Option<Mended> {
    let text = without_bom(bytes);
    let data = &text[..text.iter().rposition(|&byte| byte != 0)? + 1];
    let (mut edits, needs_vouching) = syntax::edits(data)?;
    if data.len() < text.len() {
        edits.push(syntax::Edit { span: data.len()..text.len(), text: "", what: "removed the NUL padding" });
    }
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let mut mended = Mended { bytes: bytes[..bytes.len() - text.len()].to_vec(), fixes: Vec::new(), needs_vouching };
    let mut copied = 0;
    let mut located = 0;
    let mut position = Position::START;
    for edit in edits {
        position = position.after(&text[located..edit.span.start]);
        located = edit.span.start;
        mended.fixes.push(format!("{position}: {}", edit.what));
        mended.bytes.extend(&text[copied..edit.span.start]);
        mended.bytes.extend(edit.text.as_bytes());
        copied = edit.span.end;
    }
    mended.bytes.extend(&text[copied..]);
    well_formed(&mended.bytes).is_ok().then_some(mended)
}

fn recoded(text: &str, fix: String) -> Option<Mended> {
    let mut mended = mend_utf_8(text.as_bytes())?;
    mended.fixes.insert(0, fix);
    Some(mended)
}

fn from_utf_16(bytes: &[u8], encoding: &'static encoding_rs::Encoding) -> Option<Mended> {
    let (text, has_errors) = encoding.decode_with_bom_removal(bytes);
    if has_errors {
        return None;
    }
    recoded(&text, format!("{}: saved as UTF-8 instead of UTF-16", Position::START))
}
