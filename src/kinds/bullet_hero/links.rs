//! Every id in a Bullet Hero document, and every place that names one.
//!
//! The level and each prefab number their objects by themselves. A negative resource id is the level's own, and a
//! positive one the game's.

use std::borrow::Cow;

use super::wrappers::body;
use crate::level::Role;
use crate::level::parts::{Id, Link, Numbering, Tie, Value};

/// Each list of resources, with its group and the member that holds such an id, there and wherever it is used.
const RESOURCES: [(&str, &str, &str, Numbering); 7] = [
    ("textures", "texture", "txid", Numbering::Down),
    ("fonts", "font", "fnid", Numbering::Down),
    ("audios", "audio file", "auid", Numbering::Down),
    ("shapes", "shape", "shid", Numbering::Never),
    ("themes", "theme", "thid", Numbering::Never),
    ("eff", "effect", "eid", Numbering::Never),
    ("prefabs", "prefab", "pfid", Numbering::Never),
];

/// The fields of an object that an override sets a resource's id in.
const OVERRIDDEN: [(f64, &str); 2] = [(0x0204 as f64, "texture"), (0x0302 as f64, "font")];

/// By a credit's `resource_type`.
const CREDITED: [(f64, &str); 3] = [(2.0, "texture"), (3.0, "audio file"), (4.0, "font")];

pub fn of(role: Role, top: Value) -> Vec<Link> {
    let mut found = Found(Vec::new());
    let top = body(top);
    if role == Role::Metadata {
        for credit in top.children_at(&["resources_meta"]) {
            let number = credit.get("resource_type").and_then(Value::number);
            if let Some((_, group)) = CREDITED.iter().find(|(own, _)| Some(*own) == number) {
                found.resource(group, credit.get("resource_id"), credit);
            }
        }
    } else {
        found.level(top);
    }
    found.0
}

/// Where objects have ids of their own: the level, or the prefab with this guid.
#[derive(Clone)]
struct Scope<'a>(Option<Cow<'a, str>>);

impl<'a> Scope<'a> {
    fn id(&self, name: Cow<'a, str>) -> Id<'a> {
        match &self.0 {
            Some(prefab) => Id::within("prefab object", prefab.clone(), name),
            None => Id::new("object", name),
        }
    }
}

struct Found<'a>(Vec<Link<'a>>);

impl<'a> Found<'a> {
    fn add(&mut self, id: impl FnOnce(Cow<'a, str>) -> Id<'a>, spot: Option<Value<'a>>, owner: Value<'a>, tie: Tie) {
        if let Some(spot) = spot
            && let Some(name) = spot.word()
        {
            self.0.push(Link::new(id(if tie == Tie::Counts { "".into() } else { name }), spot, owner, tie));
        }
    }

    fn resource(&mut self, group: &'static str, spot: Option<Value<'a>>, owner: Value<'a>) {
        const NIL_START: &[u8] = b"\"00000000-0000-0000-0000-000000000000";
        let may_be_own = |spot: &Value| matches!(spot.bytes()[0], b'-' | b'"') && !spot.bytes().starts_with(NIL_START);
        self.add(|name| Id::new(group, name), spot.filter(may_be_own), owner, Tie::Uses);
    }

    fn level(&mut self, top: Value<'a>) {
        let level = Scope(None);
        self.add(|name| level.id(name), top.at(&["settings", "v", "idctr"]), top, Tie::Counts);
        self.add(|name| Id::new("track", name), top.at(&["settings", "v", "aidctr"]), top, Tie::Counts);
        for object in top.children_at(&["game", "v", "objs"]) {
            self.object(object, &level);
        }
        for key in top.children_at(&["game", "v", "events", "v", "themes"]) {
            self.resource("theme", key.get("thid"), key);
        }
        for track in top.children_at(&["audio", "v", "tracks"]) {
            self.add(|name| Id::new("track", name), track.get("aid"), track, Tie::Declares(Numbering::Up));
            self.resource("audio file", track.get("auid"), track);
        }
        for hint in top.children_at(&["hints", "v", "fontchrs"]) {
            self.resource("font", hint.get("fnid"), hint);
        }
        for (list, group, key, numbering) in RESOURCES {
            for resource in top.children_at(&["resources", "v", list]) {
                let own = body(resource);
                self.add(|name| Id::new(group, name), own.get(key), resource, Tie::Declares(numbering));
                self.resource("shape", own.at(&["core", "shid"]), resource);
                self.resource("texture", own.at(&["core", "txid"]), resource);
                if list == "prefabs" {
                    let prefab = Scope(own.get("pfid").and_then(Value::word));
                    self.add(|name| prefab.id(name), own.get("idctr"), resource, Tie::Counts);
                    for object in own.get("root").into_iter().chain(own.children_at(&["objs"])) {
                        self.object(object, &prefab);
                    }
                }
            }
        }
    }

    fn object(&mut self, object: Value<'a>, scope: &Scope<'a>) {
        let declares = Tie::Declares(Numbering::Up);
        // 0 is no object, and below that are the camera, the player and a prefab's root.
        let is_real = |id: &Value| !matches!(id.bytes()[0], b'-' | b'0');
        let placed = || Scope(Some(body(object).get("pfid").and_then(Value::word).unwrap_or_default()));
        for member in body(object).children() {
            match member.index.spelled_key(member.id) {
                b"id" => self.add(|name| scope.id(name), Some(member).filter(is_real), object, declares),
                b"pid" => self.add(|name| scope.id(name), Some(member).filter(is_real), object, Tie::Parent),
                b"shid" | b"cid" => self.resource("shape", Some(member), object),
                b"txid" => self.resource("texture", Some(member), object),
                b"fnid" => self.resource("font", Some(member), object),
                b"eid" => self.resource("effect", Some(member), object),
                b"pfid" => self.resource("prefab", Some(member), object),
                // Each of the prefab's objects, and the id that its copy has here.
                b"ids" => {
                    for pair in member.children() {
                        self.add(|name| placed().id(name), pair.get("k").filter(is_real), object, Tie::Uses);
                        self.add(|name| scope.id(name), pair.get("v").filter(is_real), object, declares);
                    }
                }
                b"mod" => {
                    for change in member.children() {
                        self.add(
                            |name| placed().id(name),
                            change.at(&["key", "id"]).filter(is_real),
                            object,
                            Tie::Uses,
                        );
                        let field = change.at(&["key", "f"]).and_then(Value::number);
                        if let Some((_, group)) = OVERRIDDEN.iter().find(|(own, _)| Some(*own) == field) {
                            self.resource(group, change.get("v"), object);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
