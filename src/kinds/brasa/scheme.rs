//! A project's documents go field by field, and a room's tiles cell by cell.

use crate::level::parts::{Identity, Order, Place, Scheme, Treat, Value, usual};

pub struct ProjectScheme;

impl Scheme for ProjectScheme {
    fn treat(&self, place: &Place, sides: &[Value]) -> Treat {
        let are_lists = sides.iter().all(|side| side.is_array());
        match (place.outer_key(), place.key()) {
            ("data", "") => Treat::Row(','),
            (_, "data") if are_lists => Treat::Cells,
            (_, "vars" | "layers" | "terrains") if are_lists && usual::tells_apart(sides, "name") => {
                Treat::Items(Identity::Slot("name"), Order::Matters)
            }
            (_, "globalObjects") | ("input", _) if are_lists => Treat::Items(Identity::Equality, Order::Matters),
            _ => usual::treat(place, sides),
        }
    }
}
