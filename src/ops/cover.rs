//! A level's cover, decoded within limits.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageFormat, ImageReader};

use crate::base::text;
use crate::disk::look;

pub type Picture = DynamicImage;

const MOST_PIXELS: u64 = 100_000_000;
pub const MOST_BYTES: u64 = 512 << 20;

/// The picture, small enough to keep; or why it cannot be shown.
pub fn thumbnail(path: &Path) -> Result<Picture, String> {
    const SIDE: u32 = 512;
    let bytes = look::read(path, MOST_BYTES).map_err(|error| error.to_string());
    let picture =
        bytes.and_then(|bytes| decode(&bytes)).map_err(|cause| format!("{}: {cause}", text::file_name(path)))?;
    Ok(if picture.0.width().max(picture.0.height()) > SIDE { picture.0.thumbnail(SIDE, SIDE) } else { picture.0 })
}

/// Tells the format by the bytes, and refuses a huge size before anything is allocated for it.
pub fn decode(bytes: &[u8]) -> Result<(Picture, ImageFormat), String> {
    let format =
        image::guess_format(bytes).ok().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
    let format = format.ok_or("it is not a PNG or JPEG picture")?;
    let reader = || {
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.no_limits();
        reader
    };
    let damaged = |error: image::ImageError| format!("the picture is damaged ({error})");
    let (width, height) = reader().into_dimensions().map_err(damaged)?;
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        return Err(format!("{width}×{height} is over the limit of 100 million pixels"));
    }
    Ok((reader().decode().map_err(damaged)?, format))
}
