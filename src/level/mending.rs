//! Mending a damaged document, whichever format it is in.

use super::{Kind, Role};
use crate::codec::json::Index;
use crate::codec::json::loose::Dialect;
use crate::codec::json::mend::Mended;
use crate::codec::json::mend::encoding::{self, Encoding};
use crate::codec::{Content, Encoded, Format, blob, json};

impl Kind {
    /// The document put right, if that loses and guesses nothing. Text that is not UTF-8 needs its `encoding`.
    pub fn mend(&self, role: Role, bytes: &[u8], encoding: Option<&'static Encoding>) -> Option<(Mended, Content)> {
        let format = Format::of(bytes).unwrap_or(Format::Json);
        let mended = match format {
            Format::Blob => blob::mend_blob(bytes)?,
            Format::Json => self.mend_json(bytes, encoding)?,
        };
        let content = self.read(role, format, mended.bytes[..].into()).ok()?;
        // Where the text could be read in another way, only a schema can rule that out.
        if mended.needs_vouching && !content.encoded().is_some_and(Encoded::is_complete) {
            return None;
        }
        Some((mended, content))
    }

    fn mend_json(&self, bytes: &[u8], encoding: Option<&'static Encoding>) -> Option<Mended> {
        // Its commas are the game's own, so they stay if that is enough.
        if self.reads_loosely()
            && encoding.is_none()
            && let Some(mended) = json::mend::mend_storage(bytes)
            && Index::checked_as(Dialect::Loose, mended.bytes.clone()).is_ok()
        {
            return Some(mended);
        }
        let mut mended = match encoding {
            Some(encoding) => encoding::mend_as(bytes, encoding)?.0,
            None => json::mend::mend(bytes).unwrap_or_else(|| Mended { bytes: bytes.to_vec(), ..Mended::default() }),
        };
        if let Some(own) = self.mending
            && json::well_formed(&mended.bytes).is_ok()
            && let Some((bytes, fix)) = own.mend(&mended.bytes)
        {
            mended.bytes = bytes;
            mended.fixes.push(fix);
        }
        if mended.fixes.is_empty() { None } else { Some(mended) }
    }
}
