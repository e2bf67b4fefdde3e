//! A mod's documents go field by field, and the entries of its lists by what they give.

use crate::level::Role;
use crate::level::parts::{Identity, Order, Place, Scheme, Treat, Value, usual};

/// What the Workshop sets, and the game's sync goes by.
pub const PUBLISHED: [&str; 4] = ["author", "created_time", "steam_id", "changed_time"];

pub struct ModScheme;

impl Scheme for ModScheme {
    fn treat(&self, place: &Place, sides: &[Value]) -> Treat {
        let are_lists = sides.iter().all(|side| side.is_array());
        let are_names = || sides.iter().flat_map(|side| side.children()).all(|item| item.text().is_some());
        if place.role == Role::Metadata && place.depth() == 1 && PUBLISHED.contains(&place.key()) {
            Treat::Own
        } else if are_lists && are_names() {
            Treat::Items(Identity::Equality, Order::Matters)
        } else if are_lists && usual::tells_apart(sides, "obj") {
            Treat::Items(Identity::Id("obj"), Order::Matters)
        } else {
            usual::treat(place, sides)
        }
    }
}
