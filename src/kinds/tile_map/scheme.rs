//! A tile map as parts: zones, and layers with their tiles, labels and markers.

use std::sync::Arc;

use foldhash::HashSet;

use super::model::Map;
use super::repair;
use crate::codec::Content;
use crate::level::parts::{
    Id, Identity, Label, Link, Numbering, Order, Parted, Place, Scheme, Sort, Tie, Treat, Value, usual,
};
use crate::level::{PutRight, Role};

pub struct MapScheme;

impl Scheme for MapScheme {
    /// An old file is taken in the new form.
    fn parted(&self, role: Role, content: &Arc<Content>) -> Parted {
        let old = content.model::<Map>().filter(|(_, map)| map.is_old);
        match old.and_then(|(index, map)| repair::put_right(index, map, PutRight::Form)) {
            Some((upgraded, _)) => Parted::of_json(role, upgraded),
            None => Parted::of_content(role, content),
        }
    }

    fn treat(&self, place: &Place, sides: &[Value]) -> Treat {
        match (place.depth(), place.key()) {
            (1, "layerOrder") if sides.iter().all(|side| side.is_array()) => {
                Treat::Items(Identity::Equality, Order::Matters)
            }
            _ => usual::treat(place, sides),
        }
    }

    fn sort(&self, place: &Place, value: Value) -> Sort {
        match (place.depth(), place.key()) {
            _ if !value.is_object() => Sort::Setting("setting"),
            (0, _) => Sort::Section,
            (1, "zones") => Sort::Things("zone"),
            (1, "layers") => Sort::Things("layer"),
            (3, "tiles") => Sort::Cells("tile"),
            (3, "labels") => Sort::Things("label"),
            (3, "markers") => Sort::Things("marker"),
            _ => Sort::Setting("setting"),
        }
    }

    fn label(&self, place: &Place, thing: Value) -> Label {
        let key = thing.key().into_owned();
        let id = match place.outer().filter(|list| list.depth() > 1) {
            Some(list) => format!("{key} in {}", list.outer_key()),
            None => key.clone(),
        };
        let name = ["name", "text", "icon"].iter().find_map(|key| thing.get(key)?.text());
        Label { id, own_id: Some(key), name: name.unwrap_or_default().into_owned() }
    }

    fn links<'a>(&self, _role: Role, top: Value<'a>) -> Vec<Link<'a>> {
        let objects = |value: Value<'a>, key| value.children_at(&[key]).filter(|child| child.is_object());
        let used =
            |group, spot: Value<'a>, owner| Some(Link::new(Id::new(group, spot.text()?), spot, owner, Tie::Uses));
        let mut links = Vec::new();
        for zone in objects(top, "zones") {
            links.push(Link::new(Id::new("zone", zone.key()), zone, zone, Tie::Declares(Numbering::Never)));
        }
        links.extend(top.children_at(&["layerOrder"]).filter_map(|item| used("layer", item, item)));
        for layer in objects(top, "layers") {
            let numbering = if layer.key() == super::model::WORLD { Numbering::Never } else { Numbering::Up };
            links.push(Link::new(Id::new("layer", layer.key()), layer, layer, Tie::Declares(numbering)));
            // A zone is never renamed, so one of the tiles that have it stands for all.
            let mut zones = HashSet::default();
            for tile in objects(layer, "tiles") {
                links.extend(
                    tile.get("z").filter(|zone| zones.insert(zone.bytes())).and_then(|zone| used("zone", zone, tile)),
                );
            }
            for (list, group) in [("labels", "label"), ("markers", "marker")] {
                for note in objects(layer, list) {
                    links.push(Link::new(
                        Id::within(group, layer.key(), note.key()),
                        note,
                        note,
                        Tie::Declares(Numbering::Up),
                    ));
                    links.extend(note.get("link").and_then(|link| used("layer", link, note)));
                }
            }
        }
        links
    }

    fn knows_all_links(&self) -> bool {
        true
    }
}
