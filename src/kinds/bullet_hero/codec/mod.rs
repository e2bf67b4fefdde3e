//! The game's documents, to and from JSON and blob.

mod from_blob;
mod from_json;
mod limits;
mod node;
mod payload;
mod place;
pub mod salvage;
mod scalars;
mod schema;
mod sweep;
#[cfg(test)]
mod tests;
mod to_json;

use std::io::{self, Write};

use crate::codec::blob::BlobHeader;
use crate::codec::json::{self, Token};
use crate::codec::{Cause, Encoded, Fault, Format};

#[cfg(any(test, fuzzing))]
pub use from_json::assert_readers_agree;
pub use limits::{Bound, Limit};
pub use node::Node;
pub use payload::{Document, MAGIC, Root};
pub use sweep::{Breach, Offence, breaches};
pub use to_json::{Abridging, write_with};

impl Document {
    pub fn read(bytes: &[u8], format: Format, root: Root) -> Result<Self, Fault> {
        match format {
            Format::Json => from_json::read(bytes, root),
            Format::Blob => from_blob::read(bytes, root),
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node::record(self.record, &self.payload)
    }

    pub fn has_fresh_id(&self) -> bool {
        self.remarks.fresh_id
    }
}

impl Encoded for Document {
    fn json(&self) -> Vec<u8> {
        self.root().json()
    }

    fn write_blob(&self, out: &mut dyn Write) -> io::Result<()> {
        BlobHeader::write(MAGIC, 1, &self.payload, out)
    }

    fn obstacle(&self) -> Option<&Cause> {
        self.remarks.obstacle.as_ref()
    }

    fn rounded_numbers(&self) -> usize {
        self.remarks.rounded
    }

    fn is_complete(&self) -> bool {
        !self.remarks.is_incomplete()
    }

    fn fingerprint(&self) -> Option<u128> {
        if self.obstacle().is_some() { None } else { Some(xxhash_rust::xxh3::xxh3_128(&self.payload)) }
    }

    fn same_as(&self, other: &dyn Encoded) -> bool {
        let Some(other) = other.downcast::<Self>() else { return false };
        if self.obstacle().is_some() || other.obstacle().is_some() {
            return false;
        }
        // Payloads may differ in what is no value: a NaN's bits, the spacing in a modification.
        self.payload == other.payload || self.json() == other.json()
    }
}

/// Whether `bytes` are, or before their damage were, one of the game's documents.
pub fn is_game_document(bytes: &[u8]) -> bool {
    let text = json::without_bom(bytes);
    let start: Vec<_> = json::tokens(text).take(8).map(|(token, span)| (token, &text[span])).collect();
    let begins_with_envelope =
        matches!(start[..], [(_, b"{"), (_, b"\"g\""), _, (Token::Word, _), _, (_, b"\"v\""), _, (_, b"{")]);
    bytes.starts_with(MAGIC) || begins_with_envelope || is_envelope(text)
}

fn is_envelope(text: &[u8]) -> bool {
    let starts = |key, test: fn(&u8) -> bool| json::member(text, key).is_some_and(|span| test(&text[span.start]));
    memchr::memmem::find(text, b"\"g\"").is_some()
        && starts("g", u8::is_ascii_digit)
        && starts("v", |&byte| byte == b'{')
}

/// The id in metadata that does not read whole: damaged, or of a newer generation.
pub fn id_in_unread_metadata(bytes: &[u8]) -> Option<uuid::Uuid> {
    const BLOB_DOMAIN: &[u8] = b"\x09\0\0\0LevelMeta";
    let after = |bytes: &'_ [u8], mark: &[u8]| memchr::memmem::find(bytes, mark).map(|at| at + mark.len());
    let id = if let Some(at) = after(bytes, BLOB_DOMAIN) {
        // The generation and the length come first. A zeroed end would pass for part of an id.
        let stored: &[u8; 16] = bytes.get(at + 8..)?.first_chunk().filter(|id| !id.ends_with(&[0; 3]))?;
        uuid::Uuid::from_bytes_le(*stored)
    } else {
        // Without its NUL bytes, UTF-16 reads as ASCII.
        let ascii: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
        let rest = &ascii[after(&ascii, b"level_id")?..];
        let start = rest.iter().take(16).position(u8::is_ascii_hexdigit)?;
        let length = rest[start..].iter().take_while(|&&byte| byte.is_ascii_hexdigit() || byte == b'-').count();
        uuid::Uuid::try_parse_ascii(&rest[start..start + length]).ok()?
    };
    if id.is_nil() { None } else { Some(id) }
}
