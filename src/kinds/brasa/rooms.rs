//! A project's rooms as a scene, the start room first.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use image::RgbaImage;

use super::assets::{Asset, AssetType, Assets, tiles_in};
use crate::codec::json::{Index, ValueId};
use crate::codec::picture;
use crate::disk::look;
use crate::level::Role;
use crate::level::scene::{Layer, Point, Scene, Stamp};

pub fn scene(assets: &Assets, most_rooms: usize) -> Result<Scene, String> {
    let start = assets.project.settings().and_then(|(_, index)| index.string_at(Index::TOP, "startRoom"));
    let mut rooms: Vec<_> = assets.of_type(AssetType::Room).collect();
    rooms.sort_by_key(|room| (Some(room.name) != start.as_deref(), room.name));
    let mut painter = Painter { assets, pictures: HashMap::new() };
    let layers: Vec<_> = rooms.iter().filter_map(|room| painter.room(room)).take(most_rooms).collect();
    if layers.is_empty() { Err("it has no room that loads".into()) } else { Ok(Scene { layers }) }
}

struct Painter<'a> {
    assets: &'a Assets<'a>,
    /// By each sprite's file.
    pictures: HashMap<PathBuf, Option<Arc<RgbaImage>>>,
}

fn filled(color: [u8; 3], size: Point) -> Stamp {
    let picture = Arc::new(RgbaImage::from_pixel(1, 1, image::Rgba([color[0], color[1], color[2], u8::MAX])));
    Stamp { picture, part: [[0; 2], [1; 2]], origin: [0.0; 2], at: [0.0; 2], scale: size, angle: 0.0 }
}

fn numbers<const N: usize>(index: &Index, object: ValueId, key: &str) -> Option<[f64; N]> {
    index.children_at(object, key).map_while(|number| index.number(number)).take(N).collect::<Vec<_>>().try_into().ok()
}

impl Painter<'_> {
    fn room(&mut self, room: &Asset) -> Option<Layer> {
        let index = room.index?;
        let size = [room.whole("width")?, room.whole("height")?].map(f64::from);
        // Layers are listed from front to back, and a greater depth is further back.
        let mut layers: Vec<_> = index.children_at(Index::TOP, "layers").collect();
        let depth = |layer: &ValueId| index.number_at(*layer, "depth").unwrap_or(0.0);
        layers.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        let mut stamps = vec![filled([0; 3], size)];
        for layer in layers.into_iter().rev() {
            match index.string_at(layer, "type").as_deref() {
                Some("background") => stamps.extend(
                    numbers(index, layer, "color").map(|color| filled(color.map(|channel| channel as u8), size)),
                ),
                Some("tiles") => stamps.extend(self.tiles(index, layer).unwrap_or_default()),
                Some("instances") => stamps.extend(
                    index.children_at(layer, "instances").filter_map(|instance| self.instance(index, instance)),
                ),
                _ => {}
            }
        }
        Some(Layer { name: room.name.to_owned(), bounds: [[0.0; 2], size], stamps, ..Layer::default() })
    }

    /// Frames run from left to right, row by row.
    fn frame(&mut self, sprite: &Asset, frame: u32) -> Option<Stamp> {
        let assets = self.assets;
        let decode = || {
            let bytes =
                look::read(&assets.project.path.join(assets.image_of(sprite)?), Role::Data.size_limit()).ok()?;
            Some(Arc::new(picture::decode(&bytes).ok()?.0.into_rgba8()))
        };
        let picture = self.pictures.entry(sprite.path.to_owned()).or_insert_with(decode).clone()?;
        let size = [sprite.whole("frameW")?, sprite.whole("frameH")?];
        let columns = (picture.width() / size[0]).max(1);
        let corner = [frame % columns * size[0], (frame / columns).checked_mul(size[1])?];
        Some(Stamp { picture, part: [corner, size], origin: [0.0; 2], at: [0.0; 2], scale: [1.0; 2], angle: 0.0 })
    }

    fn tiles(&mut self, index: &Index, layer: ValueId) -> Option<Vec<Stamp>> {
        let sprite =
            self.assets.sprite_of(self.assets.get(AssetType::Tileset, &index.string_at(layer, "tileset")?)?)?;
        let mut stamps = Vec::new();
        for (y, row) in (0u32..).zip(index.children_at(layer, "data")) {
            for (x, tile) in (0u32..).zip(tiles_in(&index.string(row).unwrap_or_default())) {
                if let Some(tile @ 1..) = tile
                    && let Some(stamp) = self.frame(sprite, tile - 1)
                {
                    let [_, [width, height]] = stamp.part;
                    stamps.push(Stamp {
                        at: [f64::from(x) * f64::from(width), f64::from(y) * f64::from(height)],
                        ..stamp
                    });
                }
            }
        }
        Some(stamps)
    }

    fn instance(&mut self, index: &Index, instance: ValueId) -> Option<Stamp> {
        let object = self.assets.get(AssetType::Object, &index.string_at(instance, "object")?)?;
        let flag = |key| object.index?.boolean(object.index?.member(Index::TOP, key)?);
        if flag("visible") == Some(false) {
            return None;
        }
        let sprite = self.assets.sprite_of(object)?;
        let number = |key| index.number_at(instance, key);
        let flip = if flag("flipX") == Some(true) { -1.0 } else { 1.0 };
        Some(Stamp {
            origin: numbers(sprite.index?, Index::TOP, "origin").unwrap_or_default(),
            at: [number("x")?, number("y")?],
            scale: [flip * number("scaleX").unwrap_or(1.0), number("scaleY").unwrap_or(1.0)],
            angle: number("angle").unwrap_or(0.0),
            ..self.frame(sprite, 0)?
        })
    }
}
