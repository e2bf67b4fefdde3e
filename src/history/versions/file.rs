//! A version's file: a zstd frame, and then a note that zstd passes over. Each file says whose it is, so that no single
//! one is needed to know that.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::codec::delta;
use crate::disk::look::{self, Hash};

pub const VERSION: u32 = 1;

/// What a version says of its level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    /// Where it is more than a guess.
    pub kind: Option<String>,
    /// The declared one.
    pub id: Option<String>,
    pub name: String,
    pub folder: String,
    pub root: String,
    /// Another level had the same id.
    pub shared: bool,
    pub encrypted: bool,
}

impl Header {
    /// Whether a version with this header belongs in the series whose newest has the `earlier` one.
    pub fn continues(&self, earlier: &Self) -> bool {
        let traits = |header: &Self| (header.kind.clone(), header.id.is_some(), header.shared, header.encrypted);
        traits(self) == traits(earlier) && (!self.shared || self.folder == earlier.folder)
    }

    /// Without reading the frame.
    pub fn of_file(path: &Path) -> Result<Self, String> {
        const LONGEST_NOTE: u64 = 16 << 10;
        let end = look::end_of(path, LONGEST_NOTE).map_err(|error| error.to_string())?;
        Ok(Note::at_end_of(&end)?.header)
    }
}

struct Note {
    header: Header,
    /// The skippable frame, as it should be.
    bytes: Vec<u8>,
    frame_hash: Hash,
}

fn note_bytes(frame_hash: Hash, json: &[u8]) -> Vec<u8> {
    delta::skippable(&[format!("\n{frame_hash} {}\n", Hash::of(json)).as_bytes(), json, b"\n"].concat())
}

impl Note {
    fn at_end_of(file: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let spoilt = || "its end is cut off or has changed".to_owned();
        let mut lines = file.rsplit(|&byte| byte == b'\n').skip(1);
        let (json, hashes) = lines.next().zip(lines.next()).ok_or_else(spoilt)?;
        let frame_hash =
            hashes.get(..16).and_then(|hash| str::from_utf8(hash).ok()?.parse().ok()).ok_or_else(spoilt)?;
        let bytes = note_bytes(frame_hash, json);
        if !file.ends_with(&bytes) {
            return Err(spoilt());
        }
        if serde_json::from_slice::<Versioned>(json).is_ok_and(|own| own.version > VERSION) {
            return Err("it is from a newer levelkeep. Update levelkeep".into());
        }
        Ok(Self { header: serde_json::from_slice(json).map_err(|_| spoilt())?, bytes, frame_hash })
    }
}

pub fn join(mut frame: Vec<u8>, header: &Header) -> Vec<u8> {
    let json = serde_json::to_vec(header).expect("a header is plain data");
    frame.extend(note_bytes(Hash::of(&frame), &json));
    frame
}

/// The frame and the header of a file in which no byte has changed.
pub fn split(file: &[u8]) -> Result<(&[u8], Header), String> {
    let note = Note::at_end_of(file)?;
    let frame = &file[..file.len() - note.bytes.len()];
    if Hash::of(frame) != note.frame_hash {
        return Err("its bytes do not match their hash".into());
    }
    Ok((frame, note.header))
}
