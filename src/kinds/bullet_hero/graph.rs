//! Whether a level's objects, prefabs and resources fit together.
//!
//! A negative resource id is the level's own and a positive one the game's. The game also ships shapes and themes, so
//! those guids are never faults.

use foldhash::{HashMap, HashSet};
use uuid::Uuid;

use super::codec::Node;
use super::media::{Media, MediaType};
use super::objects::{Object, Scope, quoted_name};
use super::tally::Tally;
use crate::level::Code;

const CAMERA: i64 = -1;
const PLAYER: i64 = -2;
const PREFAB_ROOT: i64 = -3;
const DEEPEST_PARENT: usize = 15;
const DEEPEST_PREFAB: usize = 8;

/// Gives the prefabs' places in `scopes`, each after those that it places.
pub fn check(level: Node, scopes: &[Scope], tally: &mut Tally) -> Vec<usize> {
    let resources = level.get("resources");
    let prefabs = scopes.iter().enumerate().filter_map(|(index, scope)| Some((scope.prefab?.0, index)));
    let mut checker = Checker {
        media: Media::all_in(resources).iter().map(|media| (media.media_type, media.id)).collect(),
        effects: resources.get("eff").items().filter_map(|effect| effect.get("eid").guid()).collect(),
        prefabs: prefabs.collect(),
        ids: scopes.iter().map(|scope| scope.ids().collect()).collect(),
        tally,
    };
    for (index, scope) in scopes.iter().enumerate() {
        for object in &scope.objects {
            checker.object(scope, object);
        }
        checker.parents(index, scope);
    }
    for track in level.get("audio").get("tracks").items() {
        let subject = || format!("track {}{}", track.get("aid").int().unwrap_or_default(), quoted_name(track));
        let start = track.get("sp").span().map(|(start, _)| start);
        checker.uses(MediaType::Audio, track.get("auid").int().unwrap_or_default(), start, subject);
    }
    for effect in resources.get("eff").items() {
        let subject = || format!("effect {}{}", effect.get("eid").guid().unwrap_or_default(), quoted_name(effect));
        checker.uses(MediaType::Texture, effect.get("core").get("txid").int().unwrap_or_default(), None, subject);
    }
    checker.nesting(scopes)
}

struct Checker<'a> {
    media: HashSet<(MediaType, i64)>,
    effects: HashSet<Uuid>,
    /// Each one's place among the scopes.
    prefabs: HashMap<Uuid, usize>,
    /// Those in use, for each scope.
    ids: Vec<HashSet<i64>>,
    tally: &'a mut Tally,
}

impl Checker<'_> {
    fn fault(&mut self, code: Code, sort: &str, scope: &Scope, object: &Object, what: impl FnOnce() -> String) {
        self.tally.add(code, sort, scope.frame_of(object), || format!("{} {}", scope.describe(object), what()));
    }

    fn missing(&mut self, what: &str, frame: Option<i64>, subject: impl FnOnce() -> String) {
        let cause = || format!("{} uses the {what}, which the level does not have", subject());
        self.tally.add(Code::BrokenReference, what, frame, cause);
    }

    fn uses(&mut self, media_type: MediaType, id: i64, frame: Option<i64>, subject: impl FnOnce() -> String) {
        if id < 0 && !self.media.contains(&(media_type, id)) {
            self.missing(&format!("{} {id}", media_type.noun()), frame, subject);
        }
    }

    fn object(&mut self, scope: &Scope, object: &Object) {
        let (frame, subject) = (scope.frame_of(object), || scope.describe(object));
        self.uses(MediaType::Texture, object.texture, frame, subject);
        self.uses(MediaType::Font, object.font, frame, subject);
        if !object.effect.is_nil() && !self.effects.contains(&object.effect) {
            self.missing(&format!("effect {}", object.effect), frame, subject);
        }
        let is_root = scope.prefab.is_some() && std::ptr::eq(object, &scope.objects[0]);
        if object.id <= 0 && !is_root {
            self.fault(Code::BadValue, "id", scope, object, || "has an id that is not above 0".into());
        }
        let Some(placement) = object.placement.as_ref().filter(|placement| !placement.prefab.is_nil()) else { return };
        let Some(&prefab) = self.prefabs.get(&placement.prefab) else {
            return self.missing(&format!("prefab {}", placement.prefab), frame, subject);
        };
        if let Some(id) = placement.ids.ints().find(|id| *id <= 0) {
            self.fault(Code::BadValue, "id of a copy", scope, object, || {
                format!("gives a copy the id {id}, which is not above 0")
            });
        }
        for (entries, what) in [(placement.ids, "an id"), (placement.overrides, "an override")] {
            let is_unknown = |id: &i64| *id != PREFAB_ROOT && !self.ids[prefab].contains(id);
            if let Some(id) = entries.keyed_ids().into_iter().find(is_unknown) {
                let what_is_wrong = || format!("has {what} for object {id}, which its prefab does not have");
                self.fault(Code::BrokenReference, what, scope, object, what_is_wrong);
            }
        }
    }

    fn parents(&mut self, index: usize, scope: &Scope) {
        let mut by_id = HashMap::default();
        by_id.reserve(scope.objects.len());
        for (at, object) in scope.objects.iter().enumerate() {
            if by_id.insert(object.id, at).is_some() {
                self.fault(Code::DuplicateObject, "same id", scope, object, || {
                    "has the id of an earlier object".into()
                });
            }
        }
        for object @ Object { parent, .. } in &scope.objects {
            let (code, why) = match (*parent, scope.prefab.is_some()) {
                (0, _) | (CAMERA | PLAYER, false) | (PREFAB_ROOT, true) => continue,
                (CAMERA | PLAYER, true) => (Code::BadValue, "which only objects outside a prefab may have"),
                (PREFAB_ROOT, false) => (Code::BadValue, "which only objects inside a prefab may have"),
                _ if self.ids[index].contains(parent) => continue,
                _ => (Code::BrokenReference, "which is not there"),
            };
            self.fault(code, why, scope, object, || format!("has the parent {parent}, {why}"));
        }
        let parent_of = |object: &Object| if object.parent > 0 { by_id.get(&object.parent).copied() } else { None };
        let parents: Vec<_> = scope.objects.iter().map(parent_of).collect();
        let descent = Descent::of(parents.len(), |at| parents[at].as_slice());
        for &at in &descent.loops {
            self.fault(Code::ParentCycle, "own parent", scope, &scope.objects[at], || {
                "is among its own parents".into()
            });
        }
        for (object, &depth) in scope.objects.iter().zip(&descent.depths).filter(|(_, depth)| **depth > DEEPEST_PARENT)
        {
            let what = || format!("has {depth} parents above it, over the limit of {DEEPEST_PARENT}");
            self.fault(Code::OverLimit, "parents", scope, object, what);
        }
    }

    fn nesting(&mut self, scopes: &[Scope]) -> Vec<usize> {
        let placed_in = |scope: &Scope| -> Vec<usize> {
            scope.placements().filter_map(|(_, placement)| self.prefabs.get(&placement.prefab).copied()).collect()
        };
        let placed: Vec<_> = scopes.iter().map(placed_in).collect();
        let Descent { depths, loops, mut order } = Descent::of(placed.len(), |at| &placed[at]);
        for at in loops {
            self.tally.add(Code::ParentCycle, "own prefab", None, || {
                format!("{} is placed inside itself", scopes[at].name())
            });
        }
        for (scope, depth) in scopes.iter().zip(depths).skip(1).filter(|(_, depth)| *depth > DEEPEST_PREFAB) {
            let cause = || format!("{} holds prefabs {depth} deep, over the limit of {DEEPEST_PREFAB}", scope.name());
            self.tally.add(Code::OverLimit, "prefabs deep", None, cause);
        }
        order.retain(|&at| at != 0);
        order
    }
}

/// A graph of numbered things, walked without recursion: a chain may be as long as the level.
struct Descent {
    /// For each, the longest way on from it.
    depths: Vec<usize>,
    /// One member of each loop.
    loops: Vec<usize>,
    /// Each comes after those that it leads to.
    order: Vec<usize>,
}

impl Descent {
    fn of<'a>(count: usize, onward: impl Fn(usize) -> &'a [usize]) -> Self {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            New,
            Open,
            InALoop,
            Done,
        }
        let mut descent = Self { depths: vec![0; count], loops: Vec::new(), order: Vec::with_capacity(count) };
        let mut visits = vec![Visit::New; count];
        let mut way = Vec::new();
        for start in 0..count {
            if visits[start] == Visit::New {
                visits[start] = Visit::Open;
                way.push((start, onward(start).iter()));
            }
            while let Some((at, rest)) = way.last_mut() {
                let at = *at;
                match rest.next().map(|&next| (next, visits[next])) {
                    Some((next, Visit::New)) => {
                        visits[next] = Visit::Open;
                        way.push((next, onward(next).iter()));
                    }
                    Some((next, Visit::Open)) => {
                        visits[next] = Visit::InALoop;
                        descent.loops.push(next);
                    }
                    Some(_) => {}
                    None => {
                        let done = onward(at).iter().filter(|&&next| visits[next] == Visit::Done);
                        descent.depths[at] = done.map(|&next| descent.depths[next] + 1).max().unwrap_or(0);
                        descent.order.push(at);
                        visits[at] = Visit::Done;
                        way.pop();
                    }
                }
            }
        }
        descent
    }
}
