//! Bytes as one zstd frame, by themselves or as a difference from others. `zstd -d --patch-from` reads the latter.

use std::io::{self, Read};

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx};

/// How long compressing bytes by themselves may take. A difference is small either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Someone is waiting.
    Quick,
    /// A fifth smaller, in ten times as long.
    Thorough,
}

fn failure(code: zstd_safe::ErrorCode) -> io::Error {
    io::Error::other(zstd_safe::get_error_name(code))
}

pub fn pack(bytes: &[u8], base: Option<&[u8]>, effort: Effort) -> io::Result<Vec<u8>> {
    const MOST_THOROUGHLY: usize = 16 << 20;
    let is_thorough = effort == Effort::Thorough && base.is_none() && bytes.len() <= MOST_THOROUGHLY;
    let mut context = CCtx::create();
    context.set_parameter(CParameter::CompressionLevel(if is_thorough { 9 } else { 1 })).map_err(failure)?;
    if let Some(base) = base {
        // A match lies a whole file back, which only long matching finds, and only within the window.
        let window = (bytes.len().max(base.len()).max(1).ilog2() + 1).clamp(10, 31);
        context.set_parameter(CParameter::WindowLog(window)).map_err(failure)?;
        context.set_parameter(CParameter::EnableLongDistanceMatching(true)).map_err(failure)?;
        context.ref_prefix(base).map_err(failure)?;
    }
    let mut frame = Vec::new();
    frame.try_reserve_exact(zstd_safe::compress_bound(bytes.len()))?;
    context.compress2(&mut frame, bytes).map_err(failure)?;
    Ok(frame)
}

/// Fills `out` anew, with at most `limit` bytes.
pub fn unpack(frame: &[u8], base: Option<&[u8]>, limit: u64, out: &mut Vec<u8>) -> io::Result<()> {
    let size = match zstd_safe::get_frame_content_size(frame) {
        Ok(Some(size)) if size <= limit => size as usize,
        _ => return Err(io::Error::other("it does not start with a size that can be right")),
    };
    out.clear();
    out.try_reserve(size)?;
    let mut context = DCtx::create();
    if let Some(base) = base {
        context.ref_prefix(base).map_err(failure)?;
    }
    context.decompress(out, frame).map(drop).map_err(failure)
}

/// Whether `frame` gives just these `bytes`.
pub fn unpacks_to(frame: &[u8], base: Option<&[u8]>, bytes: &[u8]) -> io::Result<bool> {
    const PIECE: usize = 128 << 10;
    if base.is_some() {
        let mut again = Vec::new();
        unpack(frame, base, bytes.len() as u64, &mut again)?;
        return Ok(again == bytes);
    }
    // With no base the window is small, so no second copy need be held.
    let mut decoder = zstd::Decoder::with_buffer(frame)?;
    let mut again = vec![0; PIECE];
    for piece in bytes.chunks(PIECE) {
        decoder.read_exact(&mut again[..piece.len()])?;
        if again[..piece.len()] != *piece {
            return Ok(false);
        }
    }
    Ok(decoder.read(&mut again)? == 0)
}

/// A frame that zstd passes over.
pub fn skippable(payload: &[u8]) -> Vec<u8> {
    const MAGIC: u32 = 0x184D_2A50;
    [&MAGIC.to_le_bytes(), &(payload.len() as u32).to_le_bytes(), payload].concat()
}
