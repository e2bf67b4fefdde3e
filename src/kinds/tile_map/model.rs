//! A tile map as it loads, with every rule of its format checked on the way.

use std::collections::HashMap;

use crate::base::position::Position;
use crate::codec::json::{Index, ValueId};
use crate::codec::{Cause, Fault};
use crate::level::faults::Faults;
use crate::level::scene::{Color, Point};
use crate::level::single::hex_bytes;
use crate::level::{Code, Finding, Remedy};

pub const WORLD: &str = "world";

pub struct Map {
    /// Those that the map defines, and then those that only its tiles name.
    pub zones: Vec<Zone>,
    /// In the order that the editor shows them.
    pub layers: Vec<Layer>,
    /// One layer's members lie at the top level.
    pub is_old: bool,
    pub faults: Vec<Finding>,
}

pub struct Zone {
    pub key: String,
    pub name: String,
    pub color: Option<Color>,
    pub is_defined: bool,
}

pub struct Layer {
    pub id: String,
    pub name: String,

    /// By row and column, each with its zone's index.
    pub tiles: Vec<((i64, i64), usize)>,
    pub notes: Vec<Note>,
}

/// A label or a marker.
pub struct Note {
    pub at: Point,
    pub text: String,
    /// Only a marker has one.
    pub scale: Option<f64>,
    pub link: Option<String>,
}

/// "4_7" as row and column.
pub fn cell_of(key: &str) -> Option<(i64, i64)> {
    if key.contains('+') {
        return None;
    }
    let (x, y) = key.split_once('_')?;
    Some((y.parse().ok()?, x.parse().ok()?))
}

pub enum Form {
    /// With its `layers`.
    Layered(ValueId),
    /// One layer's members lie at the top level.
    Old,
}

/// `None` for what is no tile map.
pub fn form_of(index: &Index) -> Option<Form> {
    let top = |key| index.member(Index::TOP, key).filter(|&value_id| index.is_object(value_id));
    let is_keyed =
        |tiles| index.members(tiles).next().is_none() || index.members(tiles).any(|(key, _)| cell_of(&key).is_some());
    index.member(Index::TOP, "zones")?;
    if let Some(layers) = top("layers") {
        return Some(Form::Layered(layers));
    }
    if is_keyed(top("tiles")?) && index.member(Index::TOP, "layers").is_none() { Some(Form::Old) } else { None }
}

impl Map {
    pub fn read(index: &Index) -> Result<Self, Fault> {
        let Some(form) = form_of(index) else {
            let lacking = if index.member(Index::TOP, "zones").is_some() { "layers" } else { "zones" };
            return Err(Fault::Damaged(Cause::at(format!("a tile map's {lacking} are missing"), Position::START)));
        };
        let layers = match form {
            Form::Layered(layers) => Some(layers),
            Form::Old => None,
        };
        let mut reader = Reader { faults: Faults::of(index), zones: Vec::new(), by_key: HashMap::new() };
        reader.zones();
        reader.keys_differ(Index::TOP, "layers");
        let mut listed: Vec<_> =
            layers.map_or(vec![(WORLD.into(), Index::TOP)], |layers| index.members(layers).collect());
        let is_layer = |id: &str| listed.iter().any(|(own, _)| own == id);
        let faults = &mut reader.faults;
        match layers {
            None => faults.add(Code::OldFormat, Index::TOP, "it has the old form, with one layer", Remedy::Repair),
            Some(layers) if !is_layer(WORLD) => {
                faults.add(Code::WorldMissing, layers, ".world, the main layer, is missing", Remedy::Repair)
            }
            Some(_) => {}
        }
        let mut order = Vec::new();
        let list = faults.allow_if(Index::TOP, "layerOrder", "a list of layer ids", Index::is_array);
        for item in list.into_iter().flat_map(|list| index.children(list)) {
            match index.string(item) {
                Some(id) if is_layer(&id) || id == WORLD => order.push(id),
                Some(id) => faults.add(
                    Code::BrokenReference,
                    item,
                    &format!(" names the layer \"{id}\", which is not there"),
                    Remedy::Repair,
                ),
                None => faults.bad(item, " should be a layer's id"),
            }
        }
        listed.sort_by_key(|(id, _)| order.iter().position(|listed| listed == id).unwrap_or(usize::MAX));
        let ids: Vec<_> = listed.iter().map(|(id, _)| &**id).collect();
        let read = listed.iter().map(|(id, value_id)| reader.layer(id, *value_id, &ids)).collect();
        Ok(Self { zones: reader.zones, layers: read, is_old: layers.is_none(), faults: reader.faults.found })
    }
}

struct Reader<'a> {
    faults: Faults<'a>,
    zones: Vec<Zone>,
    by_key: HashMap<String, usize>,
}

impl<'a> Reader<'a> {
    /// The members of the object under `key`, which may be absent.
    fn table(
        &mut self,
        object: ValueId,
        key: &str,
    ) -> impl Iterator<Item = (std::borrow::Cow<'a, str>, ValueId)> + use<'a> {
        let index = self.faults.index;
        let table = self.faults.allow_if(object, key, "an object", Index::is_object);
        table.into_iter().flat_map(|table| index.members(table))
    }

    /// The editor reads only the last of two members with one key, and its next save drops the other.
    fn keys_differ(&mut self, object: ValueId, key: &str) {
        let index = self.faults.index;
        let mut seen = std::collections::HashSet::new();
        for (key, value_id) in index.member(object, key).into_iter().flat_map(|table| index.members(table)) {
            if !seen.insert(key) {
                self.faults.bad(value_id, " has the key of an earlier one, and hides it");
            }
        }
    }

    fn add_zone(&mut self, zone: Zone) -> usize {
        self.by_key.insert(zone.key.clone(), self.zones.len());
        self.zones.push(zone);
        self.zones.len() - 1
    }

    fn zones(&mut self) {
        let index = self.faults.index;
        self.keys_differ(Index::TOP, "zones");
        for (key, value_id) in self.table(Index::TOP, "zones") {
            if key != key.to_lowercase() {
                self.faults.bad(value_id, " should have its key in lower case");
            }
            let name = self.faults.need(value_id, "name", "text", |name| index.string(name)).unwrap_or(key.clone());
            let color = self.faults.need(value_id, "color", "a hex colour, such as #d8c27a", |color| {
                hex_bytes(&index.string(color)?)?.first_chunk().copied()
            });
            self.add_zone(Zone { key: key.into_owned(), name: name.into_owned(), color, is_defined: true });
        }
    }

    fn layer(&mut self, id: &str, value_id: ValueId, ids: &[&str]) -> Layer {
        let index = self.faults.index;
        let mut tiles = Vec::new();
        if !index.is_object(value_id) {
            self.faults.bad(value_id, " should be an object");
        }
        let name =
            self.faults.allow(value_id, "name", "text", |name| index.string(name)).map_or(id.to_owned(), String::from);
        for (key, tile) in self.table(value_id, "tiles") {
            let Some(cell) = cell_of(&key) else {
                self.faults.bad(tile, " should be keyed column_row, such as 4_7");
                continue;
            };
            let Some(key) = self.faults.need(tile, "z", "a zone's key", |zone| index.string(zone)) else { continue };
            let undefined = || Zone { key: key.to_string(), name: format!("{key}?"), color: None, is_defined: false };
            let zone = self.by_key.get(&*key).copied().unwrap_or_else(|| self.add_zone(undefined()));
            if !self.zones[zone].is_defined {
                self.faults.add(
                    Code::BrokenReference,
                    tile,
                    &format!(".z names the zone \"{key}\", which is not there"),
                    Remedy::Edit,
                );
            }
            tiles.push((cell, zone));
        }
        // Of two equal keys the last counts.
        tiles.reverse();
        tiles.sort_by_key(|(cell, _)| *cell);
        let painted = tiles.len();
        tiles.dedup_by_key(|(cell, _)| *cell);
        if tiles.len() < painted {
            self.keys_differ(value_id, "tiles");
        }
        self.keys_differ(value_id, "labels");
        self.keys_differ(value_id, "markers");
        let labels: Vec<_> = self.table(value_id, "labels").map(|(_, label)| (label, None)).collect();
        let markers: Vec<_> = self.table(value_id, "markers").map(|(_, marker)| (marker, Some(ids))).collect();
        let notes = labels.into_iter().chain(markers).filter_map(|(note, ids)| self.note(note, ids)).collect();
        Layer { id: id.to_owned(), name, tiles, notes }
    }

    /// With the layers' `ids`, it is a marker.
    fn note(&mut self, value_id: ValueId, ids: Option<&[&str]>) -> Option<Note> {
        let index = self.faults.index;
        let faults = &mut self.faults;
        let [x, y] = ["x", "y"].map(|key| {
            faults.need(value_id, key, "a number", |number| index.number(number).filter(|number| number.is_finite()))
        });
        let (key, longest) = if ids.is_some() { ("icon", 16) } else { ("text", 200) };
        let fitting = |text| index.string(text).filter(|text| text.chars().count() <= longest);
        let text = faults
            .need(value_id, key, &format!("text of up to {longest} characters"), fitting)
            .unwrap_or("?".into())
            .into_owned();
        let Some(ids) = ids else { return Some(Note { at: [x?, y?], text, scale: None, link: None }) };
        let scale = faults.allow(value_id, "scale", "a number from 0.3 to 16", |scale| {
            index.number(scale).filter(|scale| (0.3..=16.0).contains(scale))
        });
        let link =
            faults.allow(value_id, "link", "a layer's id", |link| index.string(link)).filter(|link| !link.is_empty());
        if let Some(link) = link.as_deref().filter(|link| !ids.contains(link)) {
            faults.add(
                Code::BrokenReference,
                value_id,
                &format!(".link names the layer \"{link}\", which is not there"),
                Remedy::Edit,
            );
        }
        Some(Note { at: [x?, y?], text, scale: Some(scale.unwrap_or(1.0)), link: link.map(String::from) })
    }
}

pub const EMPTY_LAYER: &str = r#"{"name":"World","tiles":{},"labels":{},"markers":{}}"#;
