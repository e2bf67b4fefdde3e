//! A level's objects, read once for all the checks. The level and each prefab have ids of their own.

use uuid::Uuid;

use super::codec::Node;
use crate::base::text;

pub struct Object<'a> {
    pub node: Node<'a>,
    pub id: i64,
    pub parent: i64,
    pub is_active: bool,
    pub start: i64,
    pub duration: i64,
    pub texture: i64,
    pub font: i64,
    pub effect: Uuid,
    pub placement: Option<Placement<'a>>,
}

/// What an object that places a prefab has.
pub struct Placement<'a> {
    pub prefab: Uuid,
    /// For each of the prefab's objects, the id of its copy here.
    pub ids: Node<'a>,
    pub overrides: Node<'a>,
    /// How many frames into the prefab it starts.
    pub offset: i64,
}

/// Objects that share their ids.
pub struct Scope<'a> {
    /// With its root. `None` for the level itself.
    pub prefab: Option<(Uuid, Node<'a>)>,
    pub objects: Vec<Object<'a>>,
    /// The id that the editor gives next.
    pub counter: i64,
}

/// The level's own first.
pub fn scopes(level: Node<'_>) -> Vec<Scope<'_>> {
    let counter = |holder: Node| holder.get("idctr").int().unwrap_or(1);
    let objects = level.get("game").get("objs").items().filter_map(Object::read).collect();
    let mut scopes = vec![Scope { prefab: None, objects, counter: counter(level.get("settings")) }];
    for prefab in level.get("resources").get("prefabs").items() {
        let Some(id) = prefab.get("pfid").guid() else { continue };
        let root = prefab.get("root");
        let objects = std::iter::once(root).chain(prefab.get("objs").items()).filter_map(Object::read).collect();
        scopes.push(Scope { prefab: Some((id, root)), objects, counter: counter(prefab) });
    }
    scopes
}

impl<'a> Object<'a> {
    fn read(node: Node<'a>) -> Option<Self> {
        let mut object = Self {
            node,
            id: node.get("id").int()?,
            parent: 0,
            is_active: true,
            start: 1,
            duration: 1,
            texture: 0,
            font: 0,
            effect: Uuid::nil(),
            placement: None,
        };
        for (key, value) in node.fields() {
            match key {
                "pid" => object.parent = value.int()?,
                "a" => object.is_active = value.boolean()?,
                "sp" => (object.start, object.duration) = value.span()?,
                "txid" => object.texture = value.int()?,
                "fnid" => object.font = value.int()?,
                "eid" => object.effect = value.guid()?,
                "pfid" => {
                    let (ids, overrides) = (node.get("ids"), node.get("mod"));
                    object.placement =
                        Some(Placement { prefab: value.guid()?, ids, overrides, offset: node.get("off").int()? });
                }
                _ => continue,
            }
            if matches!(key, "txid" | "fnid" | "pfid") {
                break;
            }
        }
        Some(object)
    }

    pub fn is_shape(&self) -> bool {
        self.node.record_name() == "ShapeObject"
    }
}

impl<'a> Scope<'a> {
    pub fn placements(&self) -> impl Iterator<Item = (&Object<'a>, &Placement<'a>)> {
        self.objects.iter().filter_map(|object| Some((object, object.placement.as_ref()?)))
    }

    /// Of the objects that its placements bring. They are not stored.
    pub fn ids_of_copies(&self) -> impl Iterator<Item = i64> {
        self.placements().flat_map(|(_, placement)| placement.ids.ints())
    }

    pub fn ids(&self) -> impl Iterator<Item = i64> {
        self.objects.iter().map(|object| object.id).chain(self.ids_of_copies())
    }

    /// `prefab 0b1… "Ring"`, or "the level".
    pub fn name(&self) -> String {
        match self.prefab {
            Some((id, root)) => format!("prefab {id}{}", quoted_name(root)),
            None => "the level".into(),
        }
    }

    pub fn describe(&self, object: &Object) -> String {
        let own = format!("object {}{}", object.id, quoted_name(object.node));
        if self.prefab.is_some() { format!("{own} in {}", self.name()) } else { own }
    }

    /// Where in the song an object starts. One in a prefab has no one place there.
    pub fn frame_of(&self, object: &Object) -> Option<i64> {
        if self.prefab.is_some() { None } else { Some(object.start) }
    }
}

pub fn quoted_name(thing: Node) -> String {
    match thing.get("name").text().or(thing.get("shname").text()) {
        Some(name) if !name.is_empty() => format!(" \"{}\"", text::clip(name, 60)),
        _ => String::new(),
    }
}
