//! Tile maps: a world of painted cells in layers, as one JSON file.

mod model;
mod repair;
mod salvage;
mod scheme;

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::base::text::{count, some_of};
use crate::codec::json::{self, Index};
use crate::codec::salvage::Salvaged;
use crate::codec::{Content, Fault, Format};

use crate::level::scene::{Cell, Layer, Pin, Scene};
use crate::level::single::{self, GLANCE, mentions};
use crate::level::{
    Checks, Claim, Codec, Draws, Facts, Inspection, Kind, Layout, Parts, PutRight, Reading, Role, Salvages, Seed,
    Upgrades,
};
use model::{EMPTY_LAYER, Map};

pub static KIND: Kind = Kind {
    parts: Some(&TileMap),
    scheme: &scheme::MapScheme,
    checks: Some(&TileMap),
    salvaging: Some(&TileMap),
    upgrading: Some(&TileMap),
    drawing: Some(&TileMap),
    ..Kind::new("tile-map", Layout::File { endings: &["json"], described: None }, &TileMap)
};

struct TileMap;

impl Codec for TileMap {
    fn claim(&self, bytes: &[u8]) -> Claim {
        let start = &bytes[..bytes.len().min(GLANCE as usize)];
        let has = |key| mentions(start, key);
        let has_tiles = || {
            has("tiles")
                && json::tokens(start).any(|(_, span)| {
                    start
                        .get(span.start + 1..span.end - 1)
                        .and_then(|key| model::cell_of(str::from_utf8(key).ok()?))
                        .is_some()
                })
        };
        let has_layers = has("layers") && (has("layerOrder") || (has("tiles") && has("world")) || has_tiles());
        let is_one = match json::well_formed(start) {
            Ok(_) if has("zones") => model::form_of(&Index::of(start.to_vec())).is_some(),
            // It has lost its zones.
            Ok(_) => has_layers && has("tiles") && json::find(start, &["layers", model::WORLD, "tiles"]).is_some(),
            // The start of a large or cut-off file may not reach its zones, or get past them.
            Err(_) => {
                let first_key =
                    json::tokens(json::without_bom(start)).nth(1).map(|(_, span)| &json::without_bom(start)[span]);
                let is_cut_early = bytes.len() < GLANCE as usize && (has("color") || has_layers || bytes.len() < 128);
                (has("zones") && (has("layerOrder") || (has("layers") && has("tiles")) || has("world")))
                    || (has_tiles() && (has("zones") || has("z")))
                    || (is_cut_early && (first_key == Some(b"\"zones\"") || has_layers))
            }
        };
        if is_one { Claim::Certain } else { Claim::None }
    }

    fn read(&self, _role: Role, _format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        let index = single::index(bytes)?;
        Map::read(&index).map(Box::new).map(|map| Content::Indexed(index, map))
    }

    fn default_document(&self, _role: Role, _seed: &Seed) -> Vec<u8> {
        format!(r#"{{"zones":{{}},"layers":{{"world":{EMPTY_LAYER}}},"layerOrder":["world"]}}"#).into()
    }
}

impl Parts for TileMap {
    fn facts(&self, level: &Content) -> Facts {
        let Some((_, map)) = level.model::<Map>() else { return Facts::default() };
        let objects = map.layers.iter().map(|layer| layer.tiles.len() + layer.notes.len()).sum();
        Facts {
            objects,
            is_empty: objects == 0 && map.zones.is_empty() && map.layers.len() <= 1 && map.faults.is_empty(),
            ..Facts::default()
        }
    }
}

impl Checks for TileMap {
    fn inspect(&self, level: &Reading) -> Inspection {
        let Some((_, map)) = level.model::<Map>() else { return Inspection::default() };
        let notes = map.layers.iter().flat_map(|layer| &layer.notes);
        let (markers, labels): (Vec<_>, Vec<_>) = notes.partition(|note| note.scale.is_some());
        let tiles = map.layers.iter().map(|layer| layer.tiles.len()).sum();
        let zones = map.zones.iter().filter(|zone| zone.is_defined).count();
        let names: Vec<_> = map.layers.iter().map(|layer| &layer.name).collect();
        let summary = vec![
            format!("{}: {}", count(names.len(), "layer"), some_of(&names, 6)),
            [count(tiles, "tile"), count(zones, "zone"), count(labels.len(), "label"), count(markers.len(), "marker")]
                .join(", "),
        ];
        Inspection { faults: map.faults.clone(), summary, ..Inspection::default() }
    }
}

impl Salvages for TileMap {
    fn salvage(&self, _role: Role, bytes: &[u8], snapshot: Option<&Content>) -> Option<Salvaged> {
        salvage::salvage(bytes, snapshot.map(Content::json).as_deref())
    }
}

impl Upgrades for TileMap {
    fn put_right(&self, level: &Content, how_far: PutRight) -> Option<(Vec<u8>, Vec<String>)> {
        level.model::<Map>().and_then(|(index, map)| repair::put_right(index, map, how_far))
    }
}

impl Draws for TileMap {
    fn scene(&self, level: &Reading, _most_layers: usize) -> Option<Result<Scene, String>> {
        let (_, map) = level.model::<Map>()?;
        let layers: Vec<_> = map.layers.iter().map(|layer| drawn(map, layer)).collect();
        Some(if layers.is_empty() { Err("it has no layers".into()) } else { Ok(Scene { layers }) })
    }
}

fn drawn(map: &Map, layer: &model::Layer) -> Layer {
    const NO_COLOR: [u8; 3] = [255, 0, 255];
    let color = |zone: usize| map.zones[zone].color.unwrap_or(NO_COLOR);
    let pin = |note: &model::Note| Pin {
        at: note.at.map(|coordinate| coordinate + 0.5),
        text: note.text.clone(),
        size: note.scale,
        link: map.layers.iter().position(|layer| Some(&layer.id) == note.link.as_ref()),
    };
    let points =
        layer.tiles.iter().map(|((y, x), _)| [*x as f64, *y as f64]).chain(layer.notes.iter().map(|note| note.at));
    let widen = |[low, high]: [[f64; 2]; 2], [other_low, other_high]: [[f64; 2]; 2]| {
        [[0, 1].map(|axis| low[axis].min(other_low[axis])), [0, 1].map(|axis| high[axis].max(other_high[axis]))]
    };
    let used: BTreeSet<_> = layer.tiles.iter().map(|(_, zone)| *zone).collect();
    Layer {
        name: layer.name.clone(),
        bounds: points
            .map(|[x, y]| [[x - 1.0, y - 1.0], [x + 2.0, y + 2.0]])
            .reduce(widen)
            .unwrap_or([[0.0; 2], [16.0; 2]]),
        cells: layer.tiles.iter().map(|&((y, x), zone)| Cell { x, y, color: color(zone) }).collect(),
        pins: layer.notes.iter().map(pin).collect(),
        legend: used.into_iter().map(|zone| (map.zones[zone].name.clone(), color(zone))).collect(),
        ..Layer::default()
    }
}
