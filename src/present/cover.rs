//! The picture that stands for a level: its cover, or a map's first layer.

use std::path::Path;

use image::DynamicImage;

use crate::base::text;
use crate::codec::picture::{self, MOST_BYTES};
use crate::disk::look;
use crate::level::draw::{self, View};
use crate::level::{Kind, Reading};

pub type Picture = DynamicImage;

const SIDE: u32 = 512;

/// The picture, small enough to keep; or why it cannot be shown.
pub fn thumbnail(path: &Path) -> Result<Picture, String> {
    let bytes = look::read(path, MOST_BYTES).map_err(|error| error.to_string());
    let (picture, _) = bytes
        .and_then(|bytes| picture::decode(&bytes))
        .map_err(|cause| format!("{}: {cause}", text::file_name(path)))?;
    Ok(if picture.width().max(picture.height()) > SIDE { picture.thumbnail(SIDE, SIDE) } else { picture })
}

/// For a level that is open, and has a scene.
pub fn of_scene(kind: &Kind, level: &Reading) -> Option<Result<Picture, String>> {
    let scene = kind.scene(level, 1)?;
    Some(
        scene.map(|scene| {
            draw::render(&scene.layers[0], &View::whole(&scene.layers[0], SIDE / 2, f64::MAX), &[]).into()
        }),
    )
}
