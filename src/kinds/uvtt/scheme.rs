//! A VTT map as parts. Walls, doors and lights have no ids, so each goes by where it is.

use super::model::WALLS;
use crate::base::text;
use crate::level::parts::{Identity, Label, Order, Place, Scheme, Sort, Treat, Value, usual};

pub struct MapScheme;

fn group_at(place: &Place) -> Option<&'static str> {
    match place.key() {
        _ if place.depth() != 1 => None,
        "portals" => Some("door"),
        "lights" => Some("light"),
        key => WALLS.contains(&key).then_some("wall"),
    }
}

impl Scheme for MapScheme {
    fn treat(&self, place: &Place, sides: &[Value]) -> Treat {
        let is_wall = place.outer().and_then(group_at) == Some("wall");
        if group_at(place).is_some() && sides.iter().all(|side| side.is_array()) {
            Treat::Items(Identity::Likeness, Order::Free)
        } else if is_wall || matches!(place.key(), "position" | "bounds" | "resolution") {
            Treat::Whole
        } else {
            usual::treat(place, sides)
        }
    }

    fn sort(&self, place: &Place, value: Value) -> Sort {
        match group_at(place) {
            Some(group) if value.is_array() => Sort::Things(group),
            _ if place.depth() == 0 => Sort::Section,
            _ if place.key() == "image" => Sort::Setting("picture"),
            _ => Sort::Setting("setting"),
        }
    }

    fn label(&self, _place: &Place, thing: Value) -> Label {
        let point = |point: Value| Some(format!("{},{}", point.get("x")?.number()?, point.get("y")?.number()?));
        let line = if thing.is_array() { Some(thing) } else { thing.get("bounds") };
        let id = match line {
            Some(line) => {
                let ends = line.children().next().and_then(point).zip(line.children().last().and_then(point));
                ends.map(|(from, to)| format!("{from} to {to}"))
            }
            None => thing.get("position").and_then(point).map(|at| format!("at {at}")),
        };
        Label { id: id.unwrap_or_else(|| "nowhere".into()), ..Label::default() }
    }

    fn shown(&self, value: Value) -> String {
        match value.bytes().len() {
            _ if value.key() != "image" => usual::shown(value),
            0..=4 => "none".into(),
            // Base64 spells three bytes in four letters.
            letters => text::size(letters as u64 / 4 * 3),
        }
    }
}
