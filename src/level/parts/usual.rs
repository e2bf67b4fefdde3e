//! What can be assumed of JSON whose format is not known, from its shape and from what keys are commonly called.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::super::Role;
use super::super::difference::When;
use super::links::{Id, Link, Numbering, Tie};
use super::place::Place;
use super::value::Value;
use super::{Identity, Label, Order, Treat};
use crate::base::text;

const ID_KEYS: [&str; 8] = ["id", "uuid", "guid", "iid", "uid", "_id", "Id", "ID"];
const NAME_KEYS: [&str; 3] = ["name", "title", "label"];
const TIME_KEYS: [&str; 5] = ["time", "_time", "beat", "t", "b"];
/// In lower case, with no underscore and no "id" at the end.
const REFERENCE_KEYS: [&str; 14] = [
    "parent", "p", "children", "child", "target", "targets", "link", "links", "next", "previous", "owner", "from",
    "to", "ref",
];

fn plain_spelling(key: &str) -> String {
    key.to_ascii_lowercase().replace(['_', '-'], "")
}

/// "nextId", "id_counter", "lastObjectId".
pub fn is_counter(key: &str) -> bool {
    let key = plain_spelling(key);
    let counts_on = ["next", "last", "max"].iter().any(|start| key.starts_with(start)) && key.ends_with("id");
    counts_on || matches!(&*key, "idcounter" | "idctr")
}

pub fn treat(place: &Place, sides: &[Value]) -> Treat {
    let key = place.key();
    if place.role == Role::Metadata && place.depth() == 1 && matches!(key, "id" | "level_id") {
        return Treat::Own;
    }
    if sides.iter().all(|side| side.is_object()) {
        return Treat::Members;
    }
    if !place.is_in_a_list() && sides.iter().all(|side| side.number().is_some()) && is_counter(key) {
        return Treat::Highest;
    }
    if !sides.iter().all(|side| side.is_array()) {
        return Treat::Whole;
    }
    let items = || sides.iter().flat_map(|side| side.children());
    if items().any(Value::is_object) {
        return Treat::Items(id_key(sides).map_or(Identity::Likeness, Identity::Id), order_of(sides));
    }
    let length = sides[0].children().count();
    let are_numbers = items().all(|item| item.number().is_some());
    if matches!(key, "tags" | "authors") || REFERENCE_KEYS.contains(&&*reference_stem(key)) {
        Treat::Items(Identity::Equality, Order::Matters)
    } else if are_numbers && length <= 4 {
        // A point or a colour.
        Treat::Whole
    } else if are_numbers || sides.iter().all(|side| side.children().count() == length) {
        Treat::Cells
    } else {
        Treat::Items(Identity::Likeness, Order::Matters)
    }
}

/// Of lists of things.
pub fn order_of(lists: &[Value]) -> Order {
    let time = TIME_KEYS.into_iter().find(|key| lists.iter().all(|list| is_sorted_by(*list, key)));
    time.map_or(Order::Matters, Order::By)
}

fn is_sorted_by(list: Value, key: &str) -> bool {
    let times: Option<Vec<_>> = list.children().map(|item| item.get(key)?.number()).collect();
    times.is_some_and(|times| times.is_sorted())
}

/// Whether `key` is there in every item, and never the same in two of one list.
pub fn tells_apart(lists: &[Value], key: &str) -> bool {
    lists.iter().all(|list| {
        let mut seen = HashSet::default();
        list.children().all(|item| item.get(key).and_then(Value::word).is_some_and(|id| seen.insert(id)))
    })
}

fn id_key(lists: &[Value]) -> Option<&'static str> {
    ID_KEYS.into_iter().find(|key| tells_apart(lists, key))
}

pub fn name_of(thing: Value) -> Option<Cow<str>> {
    NAME_KEYS.iter().find_map(|key| thing.get(key)?.text()).filter(|name| !name.is_empty())
}

pub fn label(place: &Place, thing: Value) -> Label {
    let own_id = ID_KEYS.iter().find_map(|key| thing.get(key)?.word()).map(Cow::into_owned);
    let id = match (&own_id, place.outer()) {
        (Some(id), Some(list)) => format!("{list}[id {id}]"),
        _ => place.to_string(),
    };
    let name = name_of(thing).or_else(|| thing.get("type")?.word());
    Label { id, own_id, name: name.unwrap_or_default().into_owned() }
}

pub fn when(thing: Value) -> Option<When> {
    // A colour has a `b` too.
    let mut keys = TIME_KEYS.iter().filter(|key| **key != "b" || thing.get("g").is_none());
    let time = keys.find_map(|key| thing.get(key)?.number())?;
    Some(When { from: time, to: time, is_in_seconds: false })
}

pub fn verb(member: &str) -> Option<&'static str> {
    Some(match &*plain_spelling(member) {
        "x" | "y" | "z" | "pos" | "position" | "bounds" => "moved",
        "width" | "height" | "size" | "scale" | "scalex" | "scaley" => "resized",
        "angle" | "rotation" => "turned",
        "color" | "colour" => "recoloured",
        "time" | "beat" | "duration" => "retimed",
        "parent" | "parentid" => "given another parent",
        _ => return None,
    })
}

pub fn shown(value: Value) -> String {
    if value.is_array() && value.bytes().len() > 60 {
        text::count(value.children().count(), "item")
    } else {
        value.shown()
    }
}

/// "parent" for "parent_id", "door" for "doorIds".
fn reference_stem(key: &str) -> String {
    let key = plain_spelling(key);
    key.strip_suffix("ids").or(key.strip_suffix("id")).unwrap_or(&key).to_owned()
}

/// A list whose items have ids.
pub struct List<'a> {
    /// The same for lists whose ids are handed out together: the keys that lead to them.
    path: String,
    /// Its own key, in plain spelling.
    key: String,
    id_key: &'static str,
    value: Value<'a>,
    ids: HashSet<Cow<'a, str>>,
    pub counters: Vec<Value<'a>>,
}

impl<'a> List<'a> {
    pub fn new(path: String, value: Value<'a>, id_key: &'static str) -> Self {
        let ids = value.children().filter_map(|item| item.get(id_key)?.word()).collect();
        Self { path, key: plain_spelling(&value.key()), id_key, value, ids, counters: Vec::new() }
    }
}

/// The ids in lists, the members that look like references to those, and the counters.
pub fn links(top: Value) -> Vec<Link> {
    let mut lists = Vec::new();
    let mut counters = Vec::new();
    find_lists(top, "", &mut lists, &mut counters);
    for list in &mut lists {
        list.counters = counters.clone();
    }
    links_in(&lists)
}

/// Like [`links`], for lists that are known. One may lie in a thing of another.
pub fn links_in<'a>(lists: &[List<'a>]) -> Vec<Link<'a>> {
    let starts: std::collections::BTreeSet<_> = lists.iter().map(|list| list.value.id).collect();
    let mut links = Vec::new();
    for list in lists {
        let id_in = |list: &List, name| Id::within("object", list.path.clone(), name);
        links.extend(
            list.counters.iter().map(|&counter| Link::new(id_in(list, "".into()), counter, counter, Tie::Counts)),
        );
        let mut targets = HashMap::<Cow<str>, Option<(Vec<&List>, Tie)>>::default();
        for thing in list.value.children() {
            let Some(id) = thing.get(list.id_key) else { continue };
            let declares = Tie::Declares(Numbering::Up);
            links.extend(id.word().map(|name| Link::new(id_in(list, name), id, thing, declares)));
            let mut inner_list = None::<Value>;
            for member in thing.descendants().filter(|member| member.id != id.id) {
                if inner_list.is_some_and(|inner| inner.holds(member.id)) {
                    continue;
                }
                if member.is_container() && starts.contains(&member.id) {
                    inner_list = Some(member);
                    continue;
                }
                let key = member.key();
                let target = targets.entry(key.clone()).or_insert_with(|| lists_meant_by(&key, list, lists));
                let Some((likely, tie)) = target else { continue };
                for reference in std::iter::once(member).chain(member.children().filter(|_| member.is_array())) {
                    let Some(name) = reference.word() else { continue };
                    let meant = likely.iter().find(|list| list.ids.contains(&name)).unwrap_or(&likely[0]);
                    links.push(Link::new(id_in(meant, name), reference, thing, *tie));
                }
            }
        }
    }
    links
}

/// The lists that a member of this name may refer to, the likeliest first.
fn lists_meant_by<'l, 'a>(key: &str, own: &'l List<'a>, all: &'l [List<'a>]) -> Option<(Vec<&'l List<'a>>, Tie)> {
    let stem = reference_stem(key);
    let says_id = stem.len() < plain_spelling(key).len();
    let is_named = |list: &&List| list.key.strip_suffix('s') == Some(&stem) || (says_id && list.key == stem);
    if stem.is_empty() {
        None
    } else if let Some(named) = all.iter().find(is_named) {
        Some((vec![named], Tie::Uses))
    } else if stem == "parent" || (stem == "p" && says_id) {
        Some((vec![own], Tie::Parent))
    } else if REFERENCE_KEYS.contains(&&*stem) && (says_id || !matches!(&*stem, "p" | "from" | "to")) {
        Some((std::iter::once(own).chain(all).collect(), Tie::Uses))
    } else {
        None
    }
}

fn find_lists<'a>(value: Value<'a>, path: &str, lists: &mut Vec<List<'a>>, counters: &mut Vec<Value<'a>>) {
    if value.is_object() {
        for member in value.children() {
            if member.is_container() {
                find_lists(member, &format!("{path}.{}", member.key()), lists, counters);
            } else if member.number().is_some() && is_counter(&member.key()) {
                counters.push(member);
            }
        }
    } else if let Some(id_key) = id_key(&[value]) {
        lists.push(List::new(path.to_owned(), value, id_key));
    } else {
        // Layers with no ids hold lists whose ids run through all of them.
        for layer in value.children().filter(|item| item.is_object()) {
            for inner in layer.children().filter(|member| member.children().next().is_some_and(Value::is_object)) {
                find_lists(inner, &format!("{path}[].{}", inner.key()), lists, &mut Vec::new());
            }
        }
    }
}
