//! Documents to and from bytes: JSON, the game's blob and the plain blob.

pub mod archive;
pub mod game;
pub mod json;
pub mod pgp;
pub mod picture;
pub mod plain;
pub mod salvage;

use std::fmt;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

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
        if bytes.starts_with(game::MAGIC) || bytes.starts_with(plain::MAGIC) {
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

/// Why a document could not be read. Only damage is ever repaired.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    NotUnderstood(String),
    /// A value that its generation has no place for. The file is intact, so it is replaced only if the user asks.
    #[error("{0}")]
    WrongValue(String),
    #[error("{0}")]
    Newer(String),
    #[error("{0}")]
    Damaged(String),
    /// Damage in a picture that the document holds.
    #[error("{0}")]
    DamagedPicture(String),
}

/// A document that reads whole, in a compact form.
#[derive(Debug)]
pub enum Content {
    Game(game::Document),
    Plain(plain::Document),
    /// JSON that has no other form, with what its kind has made of it.
    Indexed(json::Index, Box<dyn std::any::Any + Send + Sync>),
}

impl Content {
    /// What writing this document anew would lose, and where.
    pub fn obstacle(&self) -> Option<&str> {
        match self {
            Self::Game(document) => document.obstacle(),
            Self::Plain(_) => None,
            Self::Indexed(..) => Some("it has no form but its own text"),
        }
    }

    pub fn to_bytes(&self, format: Format, style: Style) -> Vec<u8> {
        let mut bytes = Vec::new();
        let written = match (self, format, style) {
            (Self::Game(document), Format::Blob, _) => document.write_blob(&mut bytes),
            (Self::Plain(document), Format::Blob, _) => document.write_blob(&mut bytes),
            (_, Format::Json, Style::Compact) | (Self::Indexed(..), Format::Blob, _) => {
                return self.json().into_owned();
            }
            (_, Format::Json, Style::Indented) => return json::indented(&self.json()),
        };
        written.expect("a Vec takes any bytes");
        bytes
    }

    pub fn json(&self) -> std::borrow::Cow<'_, [u8]> {
        match self {
            Self::Game(document) => document.root().json().into(),
            Self::Plain(document) => document.json().into(),
            Self::Indexed(index, _) => json::without_bom(index.text()).into(),
        }
    }

    pub fn index(&self) -> Option<&json::Index> {
        if let Self::Indexed(index, _) = self { Some(index) } else { None }
    }

    /// An indexed document, if its kind has made a `T` of it.
    pub fn model<T: 'static>(&self) -> Option<(&json::Index, &T)> {
        if let Self::Indexed(index, model) = self { Some((index, model.downcast_ref()?)) } else { None }
    }

    /// Whether both certainly hold the same values, whatever their formats.
    pub fn same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Game(a), Self::Game(b)) => a.same_as(b),
            (Self::Plain(a), Self::Plain(b)) => a.json() == b.json(),
            (Self::Indexed(a, _), Self::Indexed(b, _)) => {
                a.fingerprint(json::Index::TOP) == b.fingerprint(json::Index::TOP)
            }
            _ => false,
        }
    }
}

/// Names the two kinds of damage that leave nothing to point at.
fn blank_cause(bytes: &[u8]) -> Option<String> {
    if bytes.is_empty() {
        return Some("the file is empty (0 bytes)".into());
    }
    let only_zeros = bytes.iter().all(|&byte| byte == 0);
    only_zeros.then(|| "the file holds only NUL bytes from byte 0 on, as after a power cut".into())
}

/// Whether a damaged file has nothing in it that anyone could miss.
pub fn holds_no_data(bytes: &[u8]) -> bool {
    json::without_bom(bytes).iter().all(|byte| *byte == 0 || byte.is_ascii_whitespace())
}

/// A damaged blob without the bytes that follow it, if its hash shows that it is whole.
pub fn mend_blob(bytes: &[u8]) -> Option<json::mend::Mended> {
    let (header, rest) = BlobHeader::parse(bytes)?;
    let payload = rest.get(..usize::try_from(header.length).ok()?)?;
    let (end, extra) = (BlobHeader::SIZE + payload.len(), rest.len() - payload.len());
    (extra > 0 && header.is_hashed() && header.hash == BlobHeader::hash_of(payload)).then(|| json::mend::Mended {
        bytes: bytes[..end].to_vec(),
        fixes: vec![format!("byte {end}: removed {} after the blob", crate::base::text::count(extra, "byte"))],
        ..Default::default()
    })
}

/// For a blob of the game's whose record we do not know: its length and hash can still be checked.
pub fn check_game_blob(bytes: &[u8]) -> Result<(), Fault> {
    BlobHeader::open(game::MAGIC, bytes).map(drop)
}

/// A blob with the right length and hash for any payload.
#[cfg(any(test, fuzzing))]
pub fn hashed_blob(magic: &[u8; 4], payload: &[u8]) -> Vec<u8> {
    let mut blob = Vec::new();
    BlobHeader::write(magic, payload, &mut blob).expect("a Vec takes any bytes");
    blob
}

/// The 24 bytes that lead both blobs.
struct BlobHeader {
    version: u16,
    flags: u16,
    length: u64,
    hash: u64,
}

impl BlobHeader {
    const SIZE: usize = 24;
    const HASHED: u16 = 1;

    fn hash_of(payload: &[u8]) -> u64 {
        xxhash_rust::xxh64::xxh64(payload, 1)
    }

    fn write(magic: &[u8; 4], payload: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let (length, hash) = (payload.len() as u64, Self::hash_of(payload));
        let header: [&[u8]; 5] =
            [magic, &1u16.to_le_bytes(), &Self::HASHED.to_le_bytes(), &length.to_le_bytes(), &hash.to_le_bytes()];
        out.write_all(&header.concat())?;
        out.write_all(payload)
    }

    fn parse(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (_magic, rest) = bytes.split_first_chunk::<4>()?;
        let (version, rest) = rest.split_first_chunk()?;
        let (flags, rest) = rest.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (hash, payload) = rest.split_first_chunk()?;
        let header = Self {
            version: u16::from_le_bytes(*version),
            flags: u16::from_le_bytes(*flags),
            length: u64::from_le_bytes(*length),
            hash: u64::from_le_bytes(*hash),
        };
        Some((header, payload))
    }

    /// The header and payload of a blob whose length and hash are right.
    fn open<'a>(magic: &[u8; 4], bytes: &'a [u8]) -> Result<(Self, &'a [u8]), Fault> {
        let damaged = |cause| Err(Fault::Damaged(cause));
        if let Some(cause) = blank_cause(bytes) {
            return damaged(cause);
        }
        if !bytes.starts_with(&magic[..bytes.len().min(4)]) {
            return damaged(format!("the mark {} is missing at byte 0", magic.escape_ascii()));
        }
        let Some((header, payload)) = Self::parse(bytes) else {
            return damaged(format!("the file is cut off at byte {}, inside its header", bytes.len()));
        };
        let end = header.length.saturating_add(Self::SIZE as u64);
        if header.version > 1 {
            Err(Fault::Newer(format!("its blob format is version {} (byte 4); levelkeep knows 1", header.version)))
        } else if header.version == 0 {
            damaged("its header is damaged at byte 4".into())
        } else if end > bytes.len() as u64 {
            damaged(format!("the file is cut off at byte {} of {end}", bytes.len()))
        } else if end < bytes.len() as u64 {
            damaged(format!("the blob ends at byte {end}, but the file goes on to byte {}", bytes.len()))
        } else if header.is_hashed() && header.hash != Self::hash_of(payload) {
            damaged(format!("bytes {} to {end} do not match their hash", Self::SIZE))
        } else if header.flags & !Self::HASHED != 0 {
            Err(Fault::NotUnderstood(format!("its header has unknown flags ({:#06x}, byte 6)", header.flags)))
        } else {
            Ok((header, payload))
        }
    }

    fn is_hashed(&self) -> bool {
        self.flags & Self::HASHED != 0
    }
}
