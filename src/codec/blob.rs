//! The header that leads every blob: a mark, a version, the length and a hash.

use std::io::{self, Write};

use super::Fault;
use super::fault::blank_cause;
use super::json::mend::Mended;

/// The 24 bytes that lead both blobs.
pub struct BlobHeader {
    pub version: u16,
    flags: u16,
    pub length: u64,
    hash: u64,
}

impl BlobHeader {
    pub const SIZE: usize = 24;
    const HASHED: u16 = 1;

    fn hash_of(payload: &[u8]) -> u64 {
        xxhash_rust::xxh64::xxh64(payload, 1)
    }

    pub fn write(magic: &[u8; 4], version: u16, payload: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let length = payload.len() as u64;
        let hash = Self::hash_of(payload);
        let header: [&[u8]; 5] =
            [magic, &version.to_le_bytes(), &Self::HASHED.to_le_bytes(), &length.to_le_bytes(), &hash.to_le_bytes()];
        out.write_all(&header.concat())?;
        out.write_all(payload)
    }

    pub fn parse(bytes: &[u8]) -> Option<(Self, &[u8])> {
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
    pub fn open<'a>(magic: &[u8; 4], newest: u16, bytes: &'a [u8]) -> Result<(Self, &'a [u8]), Fault> {
        let damaged = |cause: String| Err(Fault::Damaged(cause.into()));
        if let Some(cause) = blank_cause(bytes) {
            return Err(Fault::Damaged(cause));
        }
        if !bytes.starts_with(&magic[..bytes.len().min(4)]) {
            return damaged(format!("the mark {} is missing at byte 0", magic.escape_ascii()));
        }
        let Some((header, payload)) = Self::parse(bytes) else {
            return damaged(format!("the file is cut off at byte {}, inside its header", bytes.len()));
        };
        let end = header.length.saturating_add(Self::SIZE as u64);
        if header.version > newest {
            Err(Fault::Newer(
                format!("its blob format is version {} (byte 4); levelkeep knows {newest}", header.version).into(),
            ))
        } else if header.version == 0 {
            damaged("its header is damaged at byte 4".into())
        } else if end > bytes.len() as u64 {
            damaged(format!("the file is cut off at byte {} of {end}", bytes.len()))
        } else if end < bytes.len() as u64 {
            damaged(format!("the blob ends at byte {end}, but the file goes on to byte {}", bytes.len()))
        } else if header.is_hashed() && header.hash != Self::hash_of(payload) {
            damaged(format!("bytes {} to {end} do not match their hash", Self::SIZE))
        } else if header.flags & !Self::HASHED != 0 {
            Err(Fault::NotUnderstood(format!("its header has unknown flags ({:#06x}, byte 6)", header.flags).into()))
        } else {
            Ok((header, payload))
        }
    }

    pub fn is_hashed(&self) -> bool {
        self.flags & Self::HASHED != 0
    }
}

/// That of levelkeep's own blob.
pub const PLAIN_MARK: &[u8; 4] = b"LVKB";
pub const PLAIN_VERSION: u16 = 2;
/// A file that begins with one of these has this header, whichever kind can read its payload.
pub const MARKS: [&[u8; 4]; 2] = [PLAIN_MARK, b"BHBO"];

/// A damaged blob without the bytes that follow it, if its hash shows that it is whole.
pub fn mend_blob(bytes: &[u8]) -> Option<Mended> {
    let (header, rest) = BlobHeader::parse(bytes)?;
    let payload = rest.get(..usize::try_from(header.length).ok()?)?;
    let end = BlobHeader::SIZE + payload.len();
    let extra = rest.len() - payload.len();
    if extra == 0 || !header.is_hashed() || header.hash != BlobHeader::hash_of(payload) {
        return None;
    }
    Some(Mended {
        bytes: bytes[..end].to_vec(),
        fixes: vec![format!("byte {end}: removed {} after the blob", crate::base::text::count(extra, "byte"))],
        ..Default::default()
    })
}

/// A blob of version 1 with the right length and hash for any payload.
#[cfg(any(test, fuzzing))]
pub fn hashed_blob(magic: &[u8; 4], payload: &[u8]) -> Vec<u8> {
    let mut blob = Vec::new();
    BlobHeader::write(magic, 1, payload, &mut blob).expect("a Vec takes any bytes");
    blob
}
