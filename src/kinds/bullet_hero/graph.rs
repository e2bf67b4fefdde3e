//! Whether a level's objects, prefabs and resources fit together.
//!
//! The level and each prefab have ids of their own. A negative resource id is the level's own and a
//! positive one the game's. The game also ships shapes and themes, so those guids are never faults.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use uuid::Uuid;

use super::codec::Node;
use crate::level::Code;

/// The camera, the player and a prefab's root; 0 is no parent.
const BUILT_IN_PARENTS: std::ops::RangeInclusive<i64> = -3..=0;

struct Checker {
    /// By the field that holds such an id.
    numbered: HashMap<&'static str, (&'static str, HashSet<i64>)>,
    by_guid: HashMap<&'static str, (&'static str, HashSet<Uuid>)>,
    faults: Vec<(Code, String)>,
}

pub fn faults(level: Node) -> Vec<(Code, String)> {
    let resources = level.get("resources");
    let ids = |list, field| resources.get(list).items().map(move |item| item.get(field));
    let numbered = [("textures", "txid", "texture"), ("fonts", "fnid", "font"), ("audios", "auid", "audio")]
        .map(|(list, field, noun)| (field, (noun, ids(list, field).filter_map(Node::int).collect())));
    let by_guid = [("eff", "eid", "effect"), ("prefabs", "pfid", "prefab")]
        .map(|(list, field, noun)| (field, (noun, ids(list, field).filter_map(Node::guid).collect())));
    let mut checker =
        Checker { numbered: HashMap::from_iter(numbered), by_guid: HashMap::from_iter(by_guid), faults: Vec::new() };

    checker.scope(level.get("game").get("objs").items(), "");
    let mut placements = Vec::new();
    let mut names = HashMap::new();
    for prefab in resources.get("prefabs").items() {
        let id = prefab.get("pfid").guid().unwrap_or_default();
        let root = prefab.get("root");
        let name = format!("prefab {id}{}", quoted_name(root));
        placements
            .push((id, checker.scope(std::iter::once(root).chain(prefab.get("objs").items()), &format!(" in {name}"))));
        names.insert(id, name);
    }
    for cycle in cycles(&placements) {
        checker.faults.push((Code::ParentCycle, format!("{} is placed inside itself", names[&cycle])));
    }
    for track in level.get("audio").get("tracks").items() {
        let subject = || format!("track {}{}", track.get("aid").int().unwrap_or_default(), quoted_name(track));
        checker.reference("auid", track.get("auid"), subject);
    }
    for effect in resources.get("eff").items() {
        let subject = || format!("effect {}{}", effect.get("eid").guid().unwrap_or_default(), quoted_name(effect));
        checker.reference("txid", effect.get("core").get("txid"), subject);
    }
    checker.faults
}

fn quoted_name(thing: Node) -> String {
    thing.get("name").text().filter(|name| !name.is_empty()).map(|name| format!(" \"{name}\"")).unwrap_or_default()
}

impl Checker {
    /// Checks objects that share their ids, and gives the prefabs that they place.
    fn scope<'a>(&mut self, objects: impl Iterator<Item = Node<'a>>, place: &str) -> Vec<Uuid> {
        let describe = |object: Node| {
            format!("object {}{}{place}", object.get("id").int().unwrap_or_default(), quoted_name(object))
        };
        let mut by_id = HashMap::new();
        let mut parents = Vec::new();
        let mut placed = Vec::new();
        let mut from_prefabs = HashSet::new();
        for object in objects {
            let Some(id) = object.get("id").int() else { continue };
            if by_id.insert(id, object).is_some() {
                self.faults
                    .push((Code::DuplicateObject, format!("{} has the id of an earlier object", describe(object))));
            }
            for (field, value) in object.fields() {
                match field {
                    "pid" => {
                        if let Some(parent) = value.int()
                            && !BUILT_IN_PARENTS.contains(&parent)
                        {
                            parents.push((id, vec![parent]));
                        }
                    }
                    // The objects that a placed prefab brings get these ids, and can be parents too.
                    "ids" => from_prefabs.extend(value.ints()),
                    "txid" | "fnid" | "eid" | "pfid" => {
                        if field == "pfid" {
                            placed.extend(value.guid());
                        }
                        self.reference(field, value, || describe(object));
                    }
                    _ => {}
                }
            }
        }
        for (id, parent) in parents.iter().map(|(id, parent)| (id, parent[0])) {
            if !by_id.contains_key(&parent) && !from_prefabs.contains(&parent) {
                self.faults.push((
                    Code::BrokenReference,
                    format!("{} has the parent {parent}, which is not there", describe(by_id[id])),
                ));
            }
        }
        for id in cycles(&parents) {
            self.faults.push((Code::ParentCycle, format!("{} is among its own parents", describe(by_id[&id]))));
        }
        placed
    }

    fn reference(&mut self, field: &str, value: Node, subject: impl FnOnce() -> String) {
        let missing = if let (Some((noun, known)), Some(id)) = (self.numbered.get(field), value.int())
            && id < 0
            && !known.contains(&id)
        {
            format!("{noun} {id}")
        } else if let (Some((noun, known)), Some(id)) = (self.by_guid.get(field), value.guid())
            && !id.is_nil()
            && !known.contains(&id)
        {
            format!("{noun} {id}")
        } else {
            return;
        };
        let cause = format!("{} uses the {missing}, which the level does not have", subject());
        self.faults.push((Code::BrokenReference, cause));
    }
}

/// One member of each loop in a graph. It never recurses: a chain may be as long as the level.
fn cycles<T: Copy + Eq + Hash>(edges: &[(T, Vec<T>)]) -> Vec<T> {
    let targets: HashMap<T, &[T]> = edges.iter().map(|(from, to)| (*from, &to[..])).collect();
    let mut is_open = HashMap::new();
    let mut found = Vec::new();
    let mut named = HashSet::new();
    for (start, _) in edges {
        let mut way = vec![(None, std::slice::from_ref(start).iter())];
        while let Some((at, onward)) = way.last_mut() {
            match onward.next().map(|next| (*next, is_open.get(next).copied())) {
                Some((next, Some(true))) => {
                    if named.insert(next) {
                        found.push(next);
                    }
                }
                Some((_, Some(false))) => {}
                Some((next, None)) => {
                    is_open.insert(next, true);
                    way.push((Some(next), targets.get(&next).copied().unwrap_or_default().iter()));
                }
                None => {
                    if let Some(at) = at {
                        is_open.insert(*at, false);
                    }
                    way.pop();
                }
            }
        }
    }
    found
}
