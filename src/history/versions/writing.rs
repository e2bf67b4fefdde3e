//! Adding a file to a series, and choosing what it is a difference from.

use super::file::{self, Header};
use super::name::Name;
use super::series::Series;
use crate::base::error::{Error, IoContext, Result};
use crate::codec::delta::{self, Effort};
use crate::disk::look::Hash;
use crate::disk::version_files::Writer;

/// Every so many versions, one stands by itself. That bounds what one damaged file can cost.
const RUN: usize = 64;
/// Within a run, every so many builds on the one that far back, and the others on the one before. So no version takes
/// more than 15 files to unpack.
const STRIDE: usize = 8;
/// In bytes. Below it, trying a difference costs no time to speak of.
const SMALL: u64 = 64 << 10;

/// The base for a new version at `name`'s time.
pub fn usual_base(series: &Series, name: &Name) -> Option<Hash> {
    // Equal content costs only a reference.
    if series.names.iter().any(|other| other.hash == name.hash) {
        return Some(name.hash);
    }
    let earlier = &series.names[..series.names.partition_point(|other| other.time <= name.time)];
    let place = earlier.len() - earlier.iter().rposition(|other| other.base.is_none())?;
    if place >= RUN {
        return None;
    }
    let back = if place.is_multiple_of(STRIDE) { STRIDE } else { 1 };
    let base = &earlier[earlier.len() - back];
    // After a switch of format, the two have nothing in common.
    if base.bytes.max(name.bytes) > 2 * base.bytes.min(name.bytes) + SMALL {
        return None;
    }
    let base = base.hash;
    let route = series.route(base, |_| true)?;
    // Each step copies all of the content, so a large level gets fewer of them.
    let most_steps = ((128 << 20) / name.bytes.max(1) as usize).clamp(2, 2 * STRIDE);
    Some(if route.len() < most_steps { base } else { series.names[route[0]].hash })
}

/// Writes `tar` against `name.base`, or by itself if that cannot be had. Gives the size of the file.
pub fn add(
    writer: &Writer,
    series: &mut Series,
    mut name: Name,
    tar: &[u8],
    header: &Header,
    effort: Effort,
) -> Result<u64> {
    let base = name.base.and_then(|base| series.unpack(base).ok());
    if base.is_none() {
        name.base = None;
    }
    let path = series.folder.join(name.to_string());
    let frame = delta::pack(tar, base.as_deref(), effort).doing("compress", &path)?;
    if !delta::unpacks_to(&frame, base.as_deref(), tar).doing("compress", &path)? {
        return Err(Error::refused(format!("{} did not unpack to the same bytes, and was not kept", path.display())));
    }
    let bytes = file::join(frame, header);
    writer.put(&path, &bytes)?;
    series.insert(name);
    Ok(bytes.len() as u64)
}
