//! A copy of a map that Gravewright takes. Cell coordinates stay as they are.

use image::ImageFormat;
use image::imageops::FilterType;
use serde_json::{Value, json};

use super::gravewright::{self, LARGEST_NUMBER, MOST_FILE_BYTES, MOST_PIXELS, SHORTEST, length};
use super::model::{self, Map, WALLS};
use crate::base::text::{count, number};
use crate::codec::json::Index;
use crate::codec::{Content, picture};
use crate::level::Code;
use crate::level::scene::Point;

/// The copy, and a sentence for each change. Otherwise why none can pass.
pub fn copy(content: &Content) -> Result<(Vec<u8>, Vec<String>), String> {
    let (index, map) = content.model::<Map>().ok_or("it is not a Universal VTT map")?;
    let mut changes = Vec::new();
    let (picture, pixels_per_cell) = fitting_picture(index, map, &mut changes)?;
    if index.member(Index::TOP, "format").and_then(|format| index.number(format)) != Some(0.2) {
        changes.push("The format becomes 0.2.".into());
    }
    let origin = map.origin.unwrap_or_default();
    let mut copy = json!({
        "format": 0.2,
        "resolution": {"map_origin": xy(origin), "map_size": xy(map.size), "pixels_per_grid": pixels_per_cell as u32},
    });
    let mut geometry =
        Geometry { index, origin, pixels_per_cell, dropped: 0, filled: usize::from(map.origin.is_none()) };
    for key in WALLS {
        let list = index.member(Index::TOP, key);
        let walls = map.walls.iter().filter(|(wall, _)| list.is_some_and(|list| index.holds(list, *wall)));
        copy[key] = walls.filter_map(|(wall, points)| geometry.wall(index.children(*wall).count(), points)).collect();
    }
    copy["portals"] = map.doors.iter().filter_map(|door| geometry.door(door)).collect();
    copy["lights"] = map.lights.iter().filter_map(|light| geometry.light(light)).collect();
    let of_environment = |key| index.member(index.member(Index::TOP, "environment")?, key);
    let is_baked = of_environment("baked_lighting").is_some_and(|baked| index.value(baked) == b"true");
    let ambient = geometry
        .or_default(of_environment("ambient_light").and_then(|light| model::color(index, light)), ([255; 3], 255));
    copy["environment"] = json!({"baked_lighting": is_baked, "ambient_light": hex(ambient)});
    copy["image"] = base64_simd::STANDARD.encode_to_string(picture).into();
    let unknown: Vec<_> =
        index.members(Index::TOP).map(|(key, _)| key).filter(|key| copy.get(&**key).is_none()).collect();
    if !unknown.is_empty() {
        changes.push(format!("Keys that Gravewright does not read are left out: {}.", unknown.join(", ")));
    }
    if geometry.dropped > 0 {
        let what = if geometry.dropped == 1 { "point, door or light" } else { "points, doors or lights" };
        changes.push(format!("Dropped as degenerate or malformed: {} {what}.", number(geometry.dropped)));
    }
    if geometry.filled > 0 {
        changes.push(format!("Filled in with defaults: {}.", count(geometry.filled, "value")));
    }

    let copy = Index::of(copy.to_string().into());
    let (_, findings) = gravewright::verdict(&copy, &Map::read(&copy).map_err(|fault| fault.to_string())?);
    match findings.into_iter().find(|finding| finding.code == Code::ImportRefused) {
        Some(standing) => Err(standing.cause),
        None => Ok((copy.text().to_vec(), changes)),
    }
}

/// The picture as it is if that will do; else as a PNG at the largest whole cell size that fits.
fn fitting_picture(index: &Index, map: &Map, changes: &mut Vec<String>) -> Result<(Vec<u8>, f64), String> {
    // Base64 makes four bytes of three, and the geometry needs room too.
    const ROOM: usize = (MOST_FILE_BYTES - (4 << 20)) / 4 * 3;
    let ((bytes, _), header) =
        model::picture(index)?.zip(map.image.as_ref().map(|image| image.header)).ok_or("it has no picture")?;
    let mut sizes = (1..=map.pixels_per_cell.round().clamp(1.0, 10_000.0) as u32).rev().map(f64::from);
    let mut size = sizes
        .find(|&size| map.pixels_at(size).iter().product::<f64>() <= MOST_PIXELS)
        .ok_or("its grid is too large at any cell size")?;
    let is_right = [header.width, header.height].map(f64::from) == map.pixels_at(size);
    if size != map.pixels_per_cell && is_right {
        changes.push(format!("pixels_per_grid becomes {size}."));
    }
    if is_right && header.format != ImageFormat::Jpeg && !header.is_animated && bytes.len() <= ROOM {
        return Ok((bytes, size));
    }
    let (decoded, _) = picture::decode(&bytes)?;
    loop {
        let [width, height] = map.pixels_at(size).map(|pixels| pixels.max(1.0) as u32);
        let is_scaled = (width, height) != (header.width, header.height);
        let png = if is_scaled {
            picture::png(&decoded.resize_exact(width, height, FilterType::Triangle))
        } else {
            picture::png(&decoded)
        };
        if png.len() <= ROOM || size == 1.0 {
            if header.format != ImageFormat::Png || header.is_animated {
                changes.push(format!("The {} becomes a still PNG.", header.name()));
            }
            if is_scaled {
                changes.push(format!(
                    "The picture is scaled from {}×{} to {width}×{height}, at {size} pixels a cell.",
                    header.width, header.height
                ));
            }
            return Ok((png, size));
        }
        size = (size * (ROOM as f64 / png.len() as f64).sqrt()).floor().clamp(1.0, size - 1.0);
    }
}

fn xy([x, y]: Point) -> Value {
    let number =
        |value: f64| if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) };
    json!({"x": number(x), "y": number(y)})
}

fn hex(([r, g, b], alpha): ([u8; 3], u8)) -> String {
    format!("{alpha:02x}{r:02x}{g:02x}{b:02x}")
}

struct Geometry<'a> {
    index: &'a Index,
    origin: Point,
    pixels_per_cell: f64,
    dropped: usize,
    filled: usize,
}

impl Geometry<'_> {
    fn is_in_reach(&self, point: &Point) -> bool {
        (0..2).all(|axis| {
            point[axis].abs().max((point[axis] - self.origin[axis]).abs() * self.pixels_per_cell) <= LARGEST_NUMBER
        })
    }

    fn is_long_enough(&self, ends: [Point; 2]) -> bool {
        length(ends) * self.pixels_per_cell >= SHORTEST
    }

    fn or_default<T>(&mut self, value: Option<T>, default: T) -> T {
        self.filled += usize::from(value.is_none());
        value.unwrap_or(default)
    }

    /// A wall with a malformed point goes whole: joining its neighbours would draw a wall that never was.
    fn wall(&mut self, spelled: usize, points: &[Point]) -> Option<Value> {
        let mut kept = points.to_vec();
        kept.dedup_by(|next, last| !self.is_long_enough([*last, *next]));
        let stays = spelled == points.len() && kept.len() >= 2 && kept.iter().all(|point| self.is_in_reach(point));
        if !stays {
            self.dropped += spelled.max(1);
            return None;
        }
        self.dropped += spelled - kept.len();
        Some(kept.into_iter().map(xy).collect())
    }

    fn door(&mut self, door: &model::Door) -> Option<Value> {
        let bounds =
            door.bounds.filter(|ends| self.is_long_enough(*ends) && ends.iter().all(|end| self.is_in_reach(end)));
        self.dropped += usize::from(bounds.is_none());
        let [from, to] = bounds?;
        let own = |key| self.index.member(door.value_id, key);
        let position = own("position")
            .and_then(|position| model::point(self.index, position))
            .filter(|position| self.is_in_reach(position));
        let rotation = own("rotation")
            .and_then(|rotation| self.index.number(rotation))
            .filter(|rotation| rotation.abs() <= LARGEST_NUMBER);
        let is_freestanding = own("freestanding").is_some_and(|flag| self.index.value(flag) == b"true");
        Some(json!({
            "position": xy(position.unwrap_or([0, 1].map(|axis| from[axis].midpoint(to[axis])))),
            "bounds": [xy(from), xy(to)],
            "rotation": rotation.unwrap_or((to[1] - from[1]).atan2(to[0] - from[0])),
            "closed": self.or_default(door.is_closed, true),
            "freestanding": is_freestanding,
        }))
    }

    fn light(&mut self, light: &model::Light) -> Option<Value> {
        let at = light.at.filter(|at| self.is_in_reach(at));
        self.dropped += usize::from(at.is_none());
        let has_shadows =
            self.index.member(light.value_id, "shadows").is_none_or(|shadows| self.index.value(shadows) != b"false");
        Some(json!({
            "position": xy(at?),
            "range": self.or_default(light.range.filter(|range| *range <= LARGEST_NUMBER), 0.0),
            "intensity": self.or_default(light.intensity.filter(|intensity| *intensity <= LARGEST_NUMBER), 1.0),
            "color": hex(self.or_default(light.color, ([255; 3], 255))),
            "shadows": has_shadows,
        }))
    }
}
