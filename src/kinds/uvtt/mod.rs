//! Universal VTT maps: a picture with its grid, walls, doors and lights, as one JSON file.

mod for_gravewright;
mod gravewright;
mod model;
mod scheme;

use std::borrow::Cow;

use image::{DynamicImage, RgbImage};
use serde_json::json;

use crate::base::position::Position;
use crate::base::text::{count, size};
use crate::codec::json::{self, Index};
use crate::codec::salvage::{self, Salvaged};
use crate::codec::{Content, Fault, Format, picture};
use crate::level::scene::{Backdrop, Glow, Layer, Overlay, Scene};
use crate::level::single::{self, mentions};
use crate::level::{
    Checks, Claim, Codec, Draws, Facts, Inspection, Kind, Layout, MapForms, MapPart, Mends, Parts, Reading, Role,
    Salvages, Seed,
};
use model::Map;

pub static KIND: Kind = Kind {
    parts: Some(&Uvtt),
    scheme: &scheme::MapScheme,
    checks: Some(&Uvtt),
    mending: Some(&Uvtt),
    salvaging: Some(&Uvtt),
    drawing: Some(&Uvtt),
    map_forms: Some(&Uvtt),
    ..Kind::new("uvtt", Layout::File { endings: &["uvtt", "dd2vtt", "df2vtt"], described: None }, &Uvtt)
};

struct Uvtt;

fn from_picture(picture: &[u8], cells: [u32; 2], pixels_per_cell: u32) -> Vec<u8> {
    let map = json!({
        "format": 0.2,
        "resolution": {"map_origin": {"x": 0, "y": 0}, "map_size": {"x": cells[0], "y": cells[1]}, "pixels_per_grid": pixels_per_cell},
        "line_of_sight": [],
        "portals": [],
        "lights": [],
        "environment": {"baked_lighting": false, "ambient_light": "ffffffff"},
        "image": base64_simd::STANDARD.encode_to_string(picture),
    });
    format!("{map:#}\n").into()
}

impl Codec for Uvtt {
    fn claim(&self, bytes: &[u8]) -> Claim {
        if mentions(bytes, "pixels_per_grid") { Claim::Certain } else { Claim::None }
    }

    fn read(&self, _role: Role, _format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        let index = single::index(bytes)?;
        Map::read(&index).map(Box::new).map(|map| Content::Indexed(index, map))
    }

    fn default_document(&self, _role: Role, _seed: &Seed) -> Vec<u8> {
        let cells = [20, 15];
        let pixels = 70;
        let blank = RgbImage::from_pixel(cells[0] * pixels, cells[1] * pixels, image::Rgb([236, 228, 208]));
        from_picture(&picture::png(&DynamicImage::ImageRgb8(blank)), cells, pixels)
    }
}

impl Parts for Uvtt {
    fn facts(&self, level: &Content) -> Facts {
        let objects = level.model::<Map>().map_or(0, |(_, map)| map.walls.len() + map.doors.len() + map.lights.len());
        Facts { objects, ..Facts::default() }
    }
}

impl Checks for Uvtt {
    fn inspect(&self, level: &Reading) -> Inspection {
        let Some((index, map)) = level.model::<Map>() else {
            let fault = level.file(Role::Level).and_then(|file| file.fault());
            return Inspection {
                importer: fault.map(|fault| gravewright::verdict_on_unread(&fault.to_string())),
                ..Inspection::default()
            };
        };
        let picture = map.image.as_ref().map(|model::Image { header, bytes, .. }| {
            format!("{}×{} {}, {}", header.width, header.height, header.name(), size(*bytes as u64))
        });
        let summary = vec![
            format!("{}×{} cells of {} px", map.size[0], map.size[1], map.pixels_per_cell),
            picture.unwrap_or_else(|| "No picture".into()),
            [count(map.walls.len(), "wall"), count(map.doors.len(), "door"), count(map.lights.len(), "light")]
                .join(", "),
        ];
        Inspection {
            faults: map.faults.clone(),
            summary,
            importer: Some(gravewright::verdict(index, map)),
            ..Inspection::default()
        }
    }
}

impl Mends for Uvtt {
    fn mend(&self, json: &[u8]) -> Option<(Vec<u8>, String)> {
        let start = json::find(json, &["image"]).filter(|span| json[span.clone()].starts_with(b"\"data:"))?.start + 1;
        let end =
            start + memchr::memmem::find(&json[start..json.len().min(start + 256)], b";base64,")? + ";base64,".len();
        Some((
            [&json[..start], &json[end..]].concat(),
            format!("{}: removed the data: prefix from image", Position::of(json, start)),
        ))
    }
}

impl Salvages for Uvtt {
    /// A picture that is not whole is dropped. A snapshot's takes its place only if that has the same grid.
    fn salvage(&self, _role: Role, bytes: &[u8], snapshot: Option<&Content>) -> Option<Salvaged> {
        let without_picture = |json: &[u8]| json::splice(json, &["image"], "\"\"");
        let snapshot = snapshot.and_then(Content::model::<Map>);
        let mut salvaged = match json::well_formed(bytes) {
            Ok(whole) => {
                Salvaged { json: whole.into(), kept: vec!["all but the picture".into()], ..Salvaged::default() }
            }
            Err(_) => salvage::plain(bytes, snapshot.and_then(|(index, _)| without_picture(index.text())).as_deref())?,
        };
        salvaged.filled.retain(|name| name != "image");
        if Map::read(&Index::of(salvaged.json.clone())).is_ok_and(|map| map.image.is_some()) {
            return Some(salvaged);
        }
        let bare = without_picture(&salvaged.json)?;
        let own = Map::read(&Index::of(bare.clone())).ok()?;
        let bare_size = salvage::readable_size(&bare);
        salvaged.kept_size = Some(salvaged.kept_size.map_or(bare_size, |kept| kept.min(bare_size)));
        let has_same_grid = |(_, map): &(_, &Map)| {
            map.image.is_some()
                && (map.origin, map.size, map.pixels_per_cell) == (own.origin, own.size, own.pixels_per_cell)
        };
        let saved = snapshot
            .filter(has_same_grid)
            .and_then(|(index, _)| str::from_utf8(index.value(index.member(Index::TOP, "image")?)).ok());
        if saved.is_some() {
            salvaged.filled.push("the picture".into());
        } else {
            salvaged.lost.push("the picture".into());
        }
        Some(Salvaged {
            json: saved.and_then(|saved| json::splice(&bare, &["image"], saved)).unwrap_or(bare),
            ..salvaged
        })
    }
}

impl Draws for Uvtt {
    fn scene(&self, level: &Reading, _most_layers: usize) -> Option<Result<Scene, String>> {
        let (index, map) = level.model::<Map>()?;
        let decoded =
            model::picture(index).and_then(|picture| picture.map(|(bytes, _)| picture::decode(&bytes)).transpose());
        Some(decoded.map(|decoded| Scene { layers: vec![drawn(map, decoded.map(|(picture, _)| picture.into_rgb8()))] }))
    }
}

impl MapForms for Uvtt {
    fn map_of_picture(&self, picture: &[u8], cells: [u32; 2], pixels_per_cell: u32) -> Vec<u8> {
        from_picture(picture, cells, pixels_per_cell)
    }

    fn copy_for_importer(&self, map: &Content) -> Result<(Vec<u8>, Vec<String>), String> {
        for_gravewright::copy(map)
    }

    fn without(&self, map: &Content, parts: &[MapPart]) -> Option<Vec<u8>> {
        let (index, _) = map.model::<Map>()?;
        let keys = |part: &MapPart| match part {
            MapPart::Walls => &model::WALLS[..],
            MapPart::Doors => &["portals"],
            MapPart::Lights => &["lights"],
        };
        let lists = index.members(Index::TOP).filter(|(key, _)| parts.iter().any(|part| keys(part).contains(&&**key)));
        Some(index.with_values(&lists.map(|(_, list)| (list, "[]".to_owned())).collect()))
    }

    fn own_picture(&self, map: &Content) -> Result<Vec<u8>, String> {
        let (index, _) = map.model::<Map>().ok_or("it is not a Universal VTT map")?;
        let (bytes, _) = model::picture(index)?.ok_or("it has no picture")?;
        // Encoded anew, it takes along no text that the file has beside its pixels.
        Ok(picture::png(&picture::decode(&bytes)?.0))
    }
}

fn drawn(map: &Map, picture: Option<RgbImage>) -> Layer {
    let origin = map.origin.unwrap_or_default();
    let glow = |light: &model::Light| {
        Some(Glow {
            at: light.at?,
            radius: light.range.unwrap_or(0.0),
            color: light.color.map_or([255; 3], |(color, _)| color),
            strength: light.strength(),
        })
    };
    let overlays = vec![
        Overlay {
            name: count(map.walls.len(), "wall"),
            color: [255, 56, 96],
            lines: map.segments().collect(),
            ..Overlay::default()
        },
        Overlay {
            name: count(map.doors.len(), "door"),
            color: [0, 208, 255],
            lines: map.doors.iter().filter_map(|door| door.bounds).collect(),
            ..Overlay::default()
        },
        Overlay {
            name: count(map.lights.len(), "light"),
            color: [255, 224, 64],
            glows: map.lights.iter().filter_map(glow).collect(),
            ..Overlay::default()
        },
    ];
    Layer {
        name: "Map".into(),
        bounds: [origin, [0, 1].map(|axis| origin[axis] + map.size[axis])],
        backdrop: picture.map(|picture| Backdrop::new(picture, map.pixels_per_cell)),
        overlays,
        ..Layer::default()
    }
}
