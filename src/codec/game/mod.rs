//! Bullet Hero documents. In memory a document is its blob's payload: compact, and quick to walk.

mod from_blob;
mod from_json;
mod node;
mod place;
pub mod salvage;
mod scalars;
mod schema;
#[cfg(test)]
pub mod tests;
mod to_json;

use std::io::{self, Write};

#[cfg(any(test, fuzzing))]
pub use from_json::assert_readers_agree;
pub use node::Node;
use schema::Record;

use super::json::{self, Token};
use super::{BlobHeader, Fault, Format};

pub const MAGIC: &[u8; 4] = b"BHBO";

/// What a whole file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Level,
    Metadata,
    Theme,
    Effect,
    Shape,
    Prefab,
}

impl Root {
    fn domain(self) -> &'static str {
        match self {
            Self::Level => "Level",
            Self::Metadata => "LevelMeta",
            Self::Theme => "ThemeData",
            Self::Effect => "EffectData",
            Self::Shape => "CompositeShape",
            Self::Prefab => "Prefab",
        }
    }
}

#[derive(Debug)]
pub struct Document {
    record: &'static Record,
    /// Always accounted for by the schema, so walking it cannot fail.
    payload: Vec<u8>,
    remarks: Remarks,
}

/// What a reader noticed in a document that still reads whole.
#[derive(Debug, Default)]
struct Remarks {
    /// The first thing that the other format has no room for.
    obstacle: Option<String>,
    /// Numbers with more digits than an `f32` holds.
    rounded: usize,
    /// Members that were absent and took their default, though it is not null.
    defaulted: usize,
    /// The id was absent, and the reader made one up as the game would.
    fresh_id: bool,
}

impl Remarks {
    fn is_incomplete(&self) -> bool {
        self.defaulted > 0 || self.obstacle.is_some()
    }
}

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

    pub fn obstacle(&self) -> Option<&str> {
        self.remarks.obstacle.as_deref()
    }

    pub fn rounded_numbers(&self) -> usize {
        self.remarks.rounded
    }

    /// Whether every member of every record was there, and nothing else, as when the game writes it.
    pub fn is_complete(&self) -> bool {
        !self.remarks.is_incomplete()
    }

    pub fn has_fresh_id(&self) -> bool {
        self.remarks.fresh_id
    }

    pub fn write_blob(&self, out: &mut dyn Write) -> io::Result<()> {
        BlobHeader::write(MAGIC, &self.payload, out)
    }

    pub fn same_as(&self, other: &Self) -> bool {
        // Payloads may differ in what is no value: a NaN's bits, the spacing in a modification.
        let same_values = || self.payload == other.payload || self.root().json() == other.root().json();
        self.obstacle().is_none() && other.obstacle().is_none() && same_values()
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
    (!id.is_nil()).then_some(id)
}

/// The record for a generation of a domain.
fn record_at(domain: &str, generation: i64) -> Result<&'static Record, Fault> {
    Record::of_domain(domain, generation).map_err(|newest| {
        if generation > newest {
            Fault::Newer(format!("{domain} is at generation {generation} (levelkeep knows up to {newest})"))
        } else {
            Fault::NotUnderstood(format!("{domain} has no generation {generation}"))
        }
    })
}
