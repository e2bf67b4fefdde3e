//! PNG, JPEG and WebP pictures: what their bytes say, and decoding within limits.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, ImageReader};

pub const MOST_PIXELS: u64 = 100_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub format: ImageFormat,
    pub width: u32,
    pub height: u32,
    pub is_animated: bool,
}

fn reader(bytes: &[u8], format: ImageFormat) -> ImageReader<Cursor<&[u8]>> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    reader
}

fn damaged(error: image::ImageError) -> String {
    format!("the picture is damaged ({error})")
}

impl Header {
    /// Tells the format by the bytes, and whether they are all there. No pixel is decoded.
    pub fn of(bytes: &[u8]) -> Result<Self, String> {
        let cut_short = || format!("the picture is cut short at its byte {}", bytes.len());
        let (format, is_animated) = match bytes {
            [0x89, b'P', b'N', b'G', ..] => {
                (ImageFormat::Png, png_is_animated(bytes.get(8..).unwrap_or_default()).ok_or_else(cut_short)??)
            }
            [0xff, 0xd8, 0xff, ..] => {
                let last_scan = memchr::memmem::rfind(bytes, &[0xff, 0xda]).ok_or_else(cut_short)?;
                memchr::memmem::find(&bytes[last_scan..], &[0xff, 0xd9]).ok_or_else(cut_short)?;
                (ImageFormat::Jpeg, false)
            }
            [b'R', b'I', b'F', b'F', a, b, c, d, b'W', b'E', b'B', b'P', rest @ ..] => {
                if u32::from_le_bytes([*a, *b, *c, *d]) as usize > bytes.len() - 8 {
                    return Err(cut_short());
                }
                let is_animated = matches!(rest, [b'V', b'P', b'8', b'X', _, _, _, _, flags, ..] if flags & 2 != 0);
                (ImageFormat::WebP, is_animated)
            }
            _ => return Err("it is not a PNG, JPEG or WebP picture".into()),
        };
        let (width, height) = reader(bytes, format).into_dimensions().map_err(damaged)?;
        Ok(Self { format, width, height, is_animated })
    }

    pub fn pixels(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn name(self) -> &'static str {
        match self.format {
            ImageFormat::Png => "PNG",
            ImageFormat::Jpeg => "JPEG",
            _ => "WebP",
        }
    }
}

/// The format and size that the start of a picture's file gives.
pub fn glance(start: &[u8]) -> Option<(ImageFormat, [u32; 2])> {
    let format = image::guess_format(start).ok()?;
    match start.get(12..24) {
        Some(&[b'I', b'H', b'D', b'R', a, b, c, d, e, f, g, h]) => {
            Some((format, [[a, b, c, d], [e, f, g, h]].map(u32::from_be_bytes)))
        }
        _ => Some((format, reader(start, format).into_dimensions().ok()?.into())),
    }
}

/// Walks the chunks and their checksums. `None` if they end too soon.
fn png_is_animated(mut chunks: &[u8]) -> Option<Result<bool, String>> {
    let mut is_animated = false;
    loop {
        let (length, rest) = chunks.split_first_chunk()?;
        let (chunk, rest) = rest.split_at_checked(4 + u32::from_be_bytes(*length) as usize)?;
        let (checksum, rest) = rest.split_first_chunk()?;
        match &chunk[..4] {
            b"IDAT" if crc32fast::hash(chunk) != u32::from_be_bytes(*checksum) => {
                return Some(Err("the picture's data does not match its checksum".into()));
            }
            b"IEND" => return Some(Ok(is_animated)),
            name => is_animated |= name == b"acTL",
        }
        chunks = rest;
    }
}

/// A huge size is refused before anything is allocated for it. EXIF rotation is never applied.
pub fn decode(bytes: &[u8]) -> Result<(DynamicImage, Header), String> {
    let header = Header::of(bytes)?;
    if header.pixels() > MOST_PIXELS {
        return Err(format!("{}×{} is over the limit of 100 million pixels", header.width, header.height));
    }
    Ok((reader(bytes, header.format).decode().map_err(damaged)?, header))
}

pub fn png(picture: &DynamicImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).expect("a Vec takes any picture that has pixels");
    bytes.into_inner()
}

/// Of the file.
pub const MOST_BYTES: u64 = 512 << 20;
