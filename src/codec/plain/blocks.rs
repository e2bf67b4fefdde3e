//! Version 2 of the plain blob: the nodes of version 1, deflated in blocks.
//!
//! Each block has its own checksum, since damage to deflated bytes spreads to values that look sound.

use std::io::{self, Write};

use bincode::{Decode, Encode};
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

/// Of the nodes in one block. Damage costs a whole block, and larger ones are hardly smaller.
const BLOCK_SIZE: usize = 32 << 10;

#[derive(Encode, Decode)]
struct BlockHeader {
    /// CRC-32 of the nodes.
    checksum: u32,
    /// Of the deflated bytes that follow.
    length: u32,
}

pub fn pack(nodes: &[u8]) -> io::Result<Vec<u8>> {
    let mut payload = Vec::new();
    let mut deflater = Compress::new(Compression::new(4), false);
    let mut deflated = Vec::with_capacity(2 * BLOCK_SIZE);
    for block in nodes.chunks(BLOCK_SIZE) {
        deflater.reset();
        deflated.clear();
        if deflater.compress_vec(block, &mut deflated, FlushCompress::Finish)? != Status::StreamEnd {
            return Err(io::Error::other("a block did not fit its buffer"));
        }
        let header = BlockHeader { checksum: crc32fast::hash(block), length: deflated.len() as u32 };
        bincode::encode_into_std_write(header, &mut payload, bincode::config::standard()).map_err(io::Error::other)?;
        payload.write_all(&deflated)?;
    }
    Ok(payload)
}

pub struct Unpacked {
    /// As far as they can be trusted.
    pub nodes: Vec<u8>,
    /// How much of the payload its whole blocks take.
    pub used: usize,
}

/// It stops at the first damage, or once it has more than `limit` bytes.
pub fn unpack(payload: &[u8], limit: usize) -> Unpacked {
    let mut unpacked = Unpacked { nodes: Vec::new(), used: 0 };
    let mut inflater = Decompress::new(false);
    let mut block = vec![0; BLOCK_SIZE];
    let mut inflate = |deflated: &[u8], block: &mut [u8]| {
        inflater.reset(false);
        inflater.decompress(deflated, block, FlushDecompress::None).ok()?;
        Some(inflater.total_out() as usize)
    };
    while unpacked.nodes.len() <= limit
        && let rest = &payload[unpacked.used..]
        && let Ok((header, start)) = bincode::decode_from_slice::<BlockHeader, _>(rest, bincode::config::standard())
    {
        let end = start.saturating_add(header.length as usize);
        let deflated = &rest[start..end.min(rest.len())];
        if let Some(size) = inflate(deflated, &mut block)
            && size > 0
            && end <= rest.len()
            && crc32fast::hash(&block[..size]) == header.checksum
        {
            unpacked.nodes.extend_from_slice(&block[..size]);
            unpacked.used += end;
            continue;
        }
        // What comes before a cut or a hole of zeros inflates as it always did.
        let hole = memchr::memmem::find(deflated, &[0; 8]);
        if (end > rest.len() || hole.is_some())
            && let Some(size) = inflate(&deflated[..hole.unwrap_or(deflated.len())], &mut block)
        {
            unpacked.nodes.extend_from_slice(&block[..size]);
        }
        break;
    }
    unpacked
}
