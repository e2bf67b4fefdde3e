//! A Universal VTT map as it loads. The picture is checked, and never decoded here.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::base::position::Position;
use crate::codec::json::{Index, ValueId};
use crate::codec::picture::Header;
use crate::codec::{Cause, Fault};
use crate::level::faults::Faults;
use crate::level::scene::{Color, Point};
use crate::level::single::hex_bytes;
use crate::level::{Code, Finding, Remedy};

pub const WALLS: [&str; 2] = ["line_of_sight", "objects_line_of_sight"];

pub struct Map {
    pub origin: Option<Point>,
    pub size: Point,
    pub pixels_per_cell: f64,
    /// Each with the points of it that are well formed.
    pub walls: Vec<(ValueId, Vec<Point>)>,
    pub doors: Vec<Door>,
    pub lights: Vec<Light>,
    pub image: Option<Image>,
    pub faults: Vec<Finding>,
}

pub struct Door {
    pub value_id: ValueId,
    pub bounds: Option<[Point; 2]>,
    pub is_closed: Option<bool>,
}

pub struct Light {
    pub value_id: ValueId,
    pub at: Option<Point>,
    pub range: Option<f64>,
    pub intensity: Option<f64>,
    /// With its alpha. `None` if it is absent or malformed.
    pub color: Option<(Color, u8)>,
}

pub struct Image {
    pub header: Header,
    pub bytes: usize,
    /// The base64 has its padding, and nothing else in it.
    pub is_strict: bool,
}

pub fn point(index: &Index, value_id: ValueId) -> Option<Point> {
    let [x, y] = ["x", "y"].map(|key| index.number(index.member(value_id, key)?).filter(|number| number.is_finite()));
    Some([x?, y?])
}

/// `RRGGBB` or `AARRGGBB`.
pub fn color(index: &Index, value_id: ValueId) -> Option<(Color, u8)> {
    match hex_bytes(&index.string(value_id).filter(|text| text.len() >= 6)?)?[..] {
        [alpha, r, g, b] => Some(([r, g, b], alpha)),
        [r, g, b] => Some(([r, g, b], u8::MAX)),
        _ => None,
    }
}

fn image_text(index: &Index) -> Option<Cow<'_, str>> {
    // A file's name has a dot, which base64 does not.
    let is_a_name =
        |text: &str| text.len() < 4096 && !text.starts_with("data:") && (text.trim().is_empty() || text.contains('.'));
    index.string(index.member(Index::TOP, "image")?).filter(|text| !is_a_name(text))
}

/// The picture's bytes and whether their base64 is strict; `None` if there is no picture.
pub fn picture(index: &Index) -> Result<Option<(Vec<u8>, bool)>, String> {
    let spelled = index.member(Index::TOP, "image").map(|image| index.value(image));
    if let Some([b'"', text @ .., b'"']) = spelled
        && let Some(bytes) = decode_strictly(text).filter(|bytes| !bytes.is_empty())
    {
        return Ok(Some((bytes, true)));
    }
    let Some(text) = image_text(index) else { return Ok(None) };
    if text.starts_with("data:") {
        return Err("it starts with a data: prefix instead of plain base64".into());
    }
    if let Some(bytes) = decode_strictly(text.as_bytes()) {
        return Ok(Some((bytes, true)));
    }
    match base64_simd::forgiving_decode_to_vec(text.as_bytes()) {
        Ok(bytes) => Ok(Some((bytes, false))),
        Err(_) => Err("it is not base64".into()),
    }
}

/// On every core, since this is most of the work of reading a map.
fn decode_strictly(text: &[u8]) -> Option<Vec<u8>> {
    const GROUPS: usize = 1 << 18;
    let mut bytes = vec![0; base64_simd::STANDARD.decoded_length(text).ok()?];
    let decode = |(text, out): (&[u8], &mut [u8])| {
        base64_simd::STANDARD.decoded_length(text).is_ok_and(|length| length == out.len())
            && base64_simd::STANDARD.decode(text, base64_simd::Out::from_slice(out)).is_ok()
    };
    text.par_chunks(4 * GROUPS).zip(bytes.par_chunks_mut(3 * GROUPS)).all(decode).then_some(bytes)
}

/// Names the first value that a grid cannot do without, what is there, and what should be.
fn fault_in_resolution(index: &Index) -> Cause {
    let paths: [&[&str]; 3] = [&["map_size", "x"], &["map_size", "y"], &["pixels_per_grid"]];
    let at = |value_id| Position::of(index.text(), index.span(value_id).start);
    for path in paths {
        let mut value_id = Index::TOP;
        let mut place = String::new();
        for key in ["resolution"].iter().chain(path) {
            place = if place.is_empty() { (*key).to_owned() } else { format!("{place}.{key}") };
            match index.member(value_id, key) {
                Some(inner) => value_id = inner,
                None => return Cause::at(format!("{place} is missing"), at(value_id)),
            }
        }
        if !index.number(value_id).is_some_and(|number| number > 0.0 && number.is_finite()) {
            let found = crate::base::text::clip(&String::from_utf8_lossy(index.value(value_id)), 40);
            return Cause::at(format!("{place} is {found}, and should be a number above 0,"), at(value_id));
        }
    }
    Cause::at("resolution should give the grid,", at(Index::TOP))
}

impl Map {
    pub fn read(index: &Index) -> Result<Self, Fault> {
        let resolution = index.member(Index::TOP, "resolution");
        let of_resolution = |key| index.member(resolution?, key);
        let size = of_resolution("map_size")
            .and_then(|size| point(index, size))
            .filter(|size| size.iter().all(|&cells| cells > 0.0));
        let pixels = of_resolution("pixels_per_grid")
            .and_then(|pixels| index.number(pixels))
            .filter(|pixels| *pixels > 0.0 && pixels.is_finite());
        let (Some(resolution), Some(size), Some(pixels_per_cell)) = (resolution, size, pixels) else {
            return Err(Fault::Damaged(fault_in_resolution(index)));
        };
        let header = |(bytes, is_strict): (Vec<u8>, bool)| {
            Ok(Image { header: Header::of(&bytes)?, bytes: bytes.len(), is_strict })
        };
        let image = picture(index)
            .and_then(|picture| picture.map(header).transpose())
            .map_err(|cause| Fault::DamagedPicture(format!("image: {cause}").into()))?;
        let mut faults = Faults::of(index);
        let origin = faults.allow(resolution, "map_origin", "a point", |origin| point(index, origin));
        let mut map = Self {
            origin,
            size,
            pixels_per_cell,
            walls: Vec::new(),
            doors: Vec::new(),
            lights: Vec::new(),
            image,
            faults: Vec::new(),
        };
        map.read_geometry(&mut faults);
        if let Some(environment) = index.member(Index::TOP, "environment") {
            faults.allow(environment, "ambient_light", "a colour", |ambient| color(index, ambient));
        }
        const AGAIN: Remedy = Remedy::Advice("Export the map again from its editor, or restore a snapshot.");
        match (map.image.as_ref().map(|image| image.header), map.expected_pixels()) {
            (None, _) => faults.add(Code::ImageMissing, Index::TOP, "image holds no picture", AGAIN),
            (Some(Header { width, height, .. }), [across, down])
                if [width, height].map(f64::from) != [across, down] =>
            {
                faults.add(
                    Code::ImageSize,
                    Index::TOP,
                    &format!("image is {width}×{height}, but the grid needs {across}×{down}"),
                    AGAIN,
                );
            }
            _ => {}
        }
        Ok(Self { faults: faults.found, ..map })
    }

    fn read_geometry(&mut self, faults: &mut Faults) {
        let index = faults.index;
        let mut items = |key| match faults.allow_if(Index::TOP, key, "a list", Index::is_array) {
            Some(list) => index.children(list).collect(),
            None => Vec::new(),
        };
        let walls = WALLS.map(&mut items).concat();
        let doors = items("portals");
        let lights = items("lights");
        for wall in walls {
            if !index.is_array(wall) {
                faults.bad(wall, " should be a list of points");
                self.walls.push((wall, Vec::new()));
                continue;
            }
            let read = |value_id| {
                let point = point(index, value_id);
                if point.is_none() {
                    faults.bad(value_id, " should be a point, with numbers x and y");
                }
                point
            };
            self.walls.push((wall, index.children(wall).filter_map(read).collect()));
        }
        for value_id in doors {
            let two_points = |bounds| {
                index.children(bounds).map(|end| point(index, end)).collect::<Option<Vec<_>>>()?.try_into().ok()
            };
            let is_closed = faults
                .allow(value_id, "closed", "true or false", |closed| serde_json::from_slice(index.value(closed)).ok());
            self.doors.push(Door {
                value_id,
                bounds: faults.need(value_id, "bounds", "two points", two_points),
                is_closed,
            });
        }
        for value_id in lights {
            let at = faults.need(value_id, "position", "a point", |position| point(index, position));
            let amount = |value| index.number(value).filter(|amount| *amount >= 0.0 && amount.is_finite());
            let [range, intensity] =
                ["range", "intensity"].map(|key| faults.allow(value_id, key, "a number of 0 or more", amount));
            self.lights.push(Light {
                value_id,
                at,
                range,
                intensity,
                color: faults.allow(value_id, "color", "a colour, RRGGBB or AARRGGBB", |own| color(index, own)),
            });
        }
    }

    pub fn expected_pixels(&self) -> Point {
        self.pixels_at(self.pixels_per_cell)
    }

    pub fn pixels_at(&self, pixels_per_cell: f64) -> Point {
        self.size.map(|cells| (cells * pixels_per_cell).round_ties_even())
    }

    pub fn segments(&self) -> impl Iterator<Item = [Point; 2]> {
        self.walls.iter().flat_map(|(_, points)| points.windows(2).map(|pair| [pair[0], pair[1]]))
    }
}

impl Light {
    /// Its intensity, capped at 1, times its alpha.
    pub fn strength(&self) -> f64 {
        self.intensity.unwrap_or(1.0).min(1.0) * self.color.map_or(1.0, |(_, alpha)| f64::from(alpha) / 255.0)
    }
}
