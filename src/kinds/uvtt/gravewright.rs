//! Whether Gravewright's importer takes a map: every reason why not, and everything that it approximates.

use std::collections::HashSet;

use image::ImageFormat;

use super::model::{self, Map, WALLS};
use crate::base::text::count;
use crate::codec::json::{Index, ValueId};
use crate::level::faults::Faults;
use crate::level::scene::Point;
use crate::level::{Code, Finding, Remedy};

pub const MOST_PIXELS: f64 = 16_777_216.0;
pub const MOST_PICTURE_BYTES: usize = 48 << 20;
pub const MOST_FILE_BYTES: usize = 64 << 20;
pub const LARGEST_NUMBER: f64 = 1e6;
/// In pixels.
pub const SHORTEST: f64 = 0.01;

pub fn length([[x, y], [to_x, to_y]]: [Point; 2]) -> f64 {
    (to_x - x).hypot(to_y - y)
}

pub fn verdict_on_unread(cause: &str) -> (String, Vec<Finding>) {
    conclude(vec![Finding::new(
        Code::ImportRefused,
        "",
        format!("Gravewright cannot read it either: {cause}"),
        Remedy::Repair,
    )])
}

fn conclude(findings: Vec<Finding>) -> (String, Vec<Finding>) {
    let number = |code| findings.iter().filter(|finding| finding.code == code).count();
    let verdict = match number(Code::ImportRefused) {
        0 if number(Code::ImportVersion) > 0 => "Newer builds of Gravewright take it".to_owned(),
        0 => "Gravewright takes it".to_owned(),
        reasons => format!("Gravewright refuses it, for {}", count(reasons, "reason")),
    };
    (
        format!(
            "{verdict}. An installation may set lower limits, and refuses a map with lights while its dynamic lighting is off."
        ),
        findings,
    )
}

pub fn verdict(index: &Index, map: &Map) -> (String, Vec<Finding>) {
    let mut judge = Judge { faults: Faults::of(index), map };
    judge.values();
    judge.header();
    judge.picture();
    judge.geometry();
    judge.approximations();
    conclude(judge.faults.found)
}

struct Judge<'a> {
    faults: Faults<'a>,
    map: &'a Map,
}

impl Judge<'_> {
    fn refuse(&mut self, value_id: ValueId, rest: &str) {
        self.faults.add(Code::ImportRefused, value_id, rest, Remedy::Export);
    }

    fn values(&mut self) {
        const OPTIONAL: [&str; 9] = [
            WALLS[0],
            WALLS[1],
            "portals",
            "lights",
            "environment",
            "color",
            "shadows",
            "baked_lighting",
            "ambient_light",
        ];
        let index = self.faults.index;
        let map = self.map;
        let resolution = index.member(Index::TOP, "resolution");
        for value_id in index.value_ids() {
            let mut keys = HashSet::new();
            for (key, value) in index.members(value_id) {
                if index.value(value) == b"null" && OPTIONAL.contains(&&*key) {
                    self.refuse(value, " is null; an optional key must be left out instead");
                }
                if !keys.insert(key) {
                    self.refuse(value, " is there twice");
                }
            }
            if index.number(value_id).is_some_and(|number| number.abs() > LARGEST_NUMBER) {
                self.refuse(value_id, " is beyond ±1,000,000");
            }
            let pixels = |point: Point| {
                [0, 1].map(|axis| (point[axis] - map.origin.unwrap_or_default()[axis]) * map.pixels_per_cell)
            };
            let is_far = model::point(index, value_id)
                .is_some_and(|point| pixels(point).iter().any(|pixel| pixel.abs() > LARGEST_NUMBER));
            if is_far && !resolution.is_some_and(|resolution| index.holds(resolution, value_id)) {
                self.refuse(value_id, " lies beyond ±1,000,000 pixels");
            }
        }
    }

    fn header(&mut self) {
        let index = self.faults.index;
        let map = self.map;
        match index.member(Index::TOP, "format").and_then(|format| index.number(format)) {
            Some(0.2) => {}
            Some(0.3) => self.faults.add(
                Code::ImportVersion,
                Index::TOP,
                "format is 0.3, which only newer builds of Gravewright take",
                Remedy::Export,
            ),
            _ => self.refuse(Index::TOP, "format is not the number 0.2 or 0.3"),
        }
        let is_whole = map.pixels_per_cell.fract() == 0.0 && (1.0..=10_000.0).contains(&map.pixels_per_cell);
        if !is_whole {
            self.refuse(Index::TOP, "resolution.pixels_per_grid is not a whole number from 1 to 10,000");
        }
        if index
            .member(Index::TOP, "resolution")
            .and_then(|own| index.member(own, "map_origin"))
            .is_none_or(|origin| index.value(origin) == b"null")
        {
            self.refuse(Index::TOP, "resolution.map_origin is missing");
        }
        if index.text().len() > MOST_FILE_BYTES {
            self.refuse(Index::TOP, "the file is over 64 MiB");
        }
        for malformed in map.faults.iter().filter(|fault| fault.code == Code::BadValue) {
            self.refuse(Index::TOP, &malformed.cause);
        }
    }

    fn picture(&mut self) {
        let Some(model::Image { header, bytes, is_strict }) = &self.map.image else {
            return self.faults.add(
                Code::ImportRefused,
                Index::TOP,
                "image holds no picture",
                Remedy::Advice("Export the map again, with its picture."),
            );
        };
        let [across, down] = self.map.expected_pixels();
        let (width, height) = (header.width, header.height);
        for (holds, reason) in [
            (!is_strict, "image is not strict base64".to_owned()),
            (header.format == ImageFormat::Jpeg, "image is a JPEG, and only PNG and WebP are taken".into()),
            (header.is_animated, "image has more than one frame".into()),
            (
                [width, height].map(f64::from) != [across, down],
                format!("image is {width}×{height}, not exactly {across}×{down}"),
            ),
            (*bytes > MOST_PICTURE_BYTES, "image is over 48 MiB".into()),
            (
                header.pixels() as f64 > MOST_PIXELS,
                format!("image has {}, over the limit of 16,777,216", count(header.pixels() as usize, "pixel")),
            ),
        ] {
            if holds {
                self.refuse(Index::TOP, &reason);
            }
        }
    }

    fn geometry(&mut self) {
        let index = self.faults.index;
        let map = self.map;
        // A value that is there and malformed has been named already.
        let lacks = |object, key| index.member(object, key).is_none_or(|value| index.value(value) == b"null");
        for (wall, _) in &map.walls {
            if index.is_array(*wall) && index.children(*wall).count() < 2 {
                self.refuse(*wall, " has fewer than 2 points");
            }
        }
        for door in &map.doors {
            if lacks(door.value_id, "closed") {
                self.refuse(door.value_id, ".closed is missing");
            }
            if door.bounds.is_some_and(|ends| length(ends) * map.pixels_per_cell < SHORTEST) {
                self.refuse(door.value_id, " is shorter than 0.01 px");
            }
        }
        for (light, key) in map.lights.iter().flat_map(|light| [(light, "range"), (light, "intensity")]) {
            if lacks(light.value_id, key) {
                self.refuse(light.value_id, &format!(".{key} is missing"));
            }
        }
        let segments = map.segments().filter(|ends| length(*ends) * map.pixels_per_cell >= SHORTEST).count();
        let doors = map.doors.len();
        let lights = map.lights.len();
        let points = map.walls.iter().map(|(_, points)| points.len()).sum::<usize>() + 2 * doors + lights;
        for (amount, most, what) in [
            (segments + doors + lights, 5_000, "wall segments, doors and lights together"),
            (points, 20_000, "points"),
            (segments * doors, 2_000_000, "for wall segments times doors"),
        ] {
            if amount > most {
                let [amount, most] = [amount, most].map(crate::base::text::number);
                self.faults.add(
                    Code::ImportRefused,
                    Index::TOP,
                    &format!("it has {amount} {what}, over the limit of {most}"),
                    Remedy::Advice("Simplify the map in its editor."),
                );
            }
        }
    }

    fn approximations(&mut self) {
        let index = self.faults.index;
        let map = self.map;
        let of_environment = |key| index.member(index.member(Index::TOP, "environment")?, key);
        let is_tinted = of_environment("ambient_light")
            .and_then(|light| model::color(index, light))
            .is_some_and(|([r, g, b], _)| r != g || g != b);
        let is_baked = of_environment("baked_lighting").is_some_and(|baked| index.value(baked) == b"true");
        let lights = |test: &dyn Fn(&model::Light) -> bool| map.lights.iter().filter(|light| test(light)).count();
        let has_no_shadows = |light: &model::Light| {
            index.member(light.value_id, "shadows").is_some_and(|shadows| index.value(shadows) == b"false")
        };
        for (amount, noun, what) in [
            (
                map.segments().filter(|ends| length(*ends) * map.pixels_per_cell < SHORTEST).count(),
                "wall segment",
                "skips segments under 0.01 px",
            ),
            (map.doors.len(), "portal", "makes every portal a door, windows too"),
            (usize::from(is_tinted), "ambient light", "keeps only the darkness of a tinted ambient light"),
            (lights(&|_| is_baked), "light", "starts lights off when the lighting is baked"),
            (lights(&|light| light.range > Some(200.0)), "light", "caps range at 200 cells"),
            (lights(&|light| light.intensity > Some(1.0)), "light", "caps intensity at 1"),
            (lights(&has_no_shadows), "light", "ignores shadows: false"),
            (lights(&|light| light.range == Some(0.0)), "light", "starts a light of range 0 off"),
        ] {
            if amount > 0 {
                let cause = format!("Gravewright {what} ({})", count(amount, noun));
                self.faults.add(
                    Code::ImportApproximate,
                    Index::TOP,
                    &cause,
                    Remedy::Advice("Look it over after importing."),
                );
            }
        }
    }
}
