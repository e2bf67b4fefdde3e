//! A plain document as things and settings. A thing is an object in a list.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::text;
use crate::codec::json::{self, Bracket, Token};
use crate::level::{Part, Role};

/// Counts things, but not the things inside them.
pub fn count_objects(json: &[u8]) -> usize {
    let mut open = Vec::new();
    let mut count = 0;
    let mut thing_depth = None;
    for (token, _) in json::tokens(json) {
        match token {
            Token::Open(bracket) => {
                if thing_depth.is_none() && bracket == Bracket::Object && open.last() == Some(&Bracket::Array) {
                    thing_depth = Some(open.len());
                    count += 1;
                }
                open.push(bracket);
            }
            Token::Close(_) => {
                open.pop();
                thing_depth = thing_depth.filter(|&depth| depth < open.len());
            }
            _ => {}
        }
    }
    count
}

pub fn of(role: Role, json: &[u8]) -> Vec<Part> {
    let mut parts = Vec::new();
    add(role, json, "", &mut parts);
    parts
}

fn add(role: Role, value: &[u8], path: &str, parts: &mut Vec<Part>) {
    let children = json::children(value);
    let holds_things =
        role == Role::Level && value[0] == b'[' && children.iter().any(|item| value[item.value.start] == b'{');
    if holds_things {
        parts.extend(children.into_iter().enumerate().map(|(index, item)| thing(&value[item.value], path, index)));
    } else if value[0] == b'{' && (path.is_empty() || !children.is_empty()) {
        for child in children {
            let name = child.name(value).unwrap_or_default();
            add(role, &value[child.value], format!("{path}.{name}").trim_start_matches('.'), parts);
        }
    } else {
        let is_long_list = value[0] == b'[' && value.len() > 60;
        let shown = if is_long_list {
            text::count(children.len(), "item")
        } else {
            String::from_utf8_lossy(value).into_owned()
        };
        let group = if role == Role::Level { "setting" } else { "metadata" };
        parts.push(Part { group, key: path.to_owned(), shown, members: vec![("".into(), fingerprint(value))] });
    }
}

fn thing(item: &[u8], list: &str, index: usize) -> Part {
    let text = |key| json::member(item, key).map(|span| String::from_utf8_lossy(&item[span]).replace('"', ""));
    let named = json::children(item)
        .into_iter()
        .filter_map(|child| Some((child.name(item)?.into(), fingerprint(&item[child.value]))));
    Part {
        group: Part::OBJECT,
        key: format!("{list}[{}]", text("id").map_or(index.to_string(), |id| format!("id {id}"))),
        shown: text("name").or_else(|| text("type")).unwrap_or_default(),
        members: if item[0] == b'{' { named.collect() } else { vec![("value".into(), fingerprint(item))] },
    }
}

/// The same for equal values, whatever their key order and escapes.
fn fingerprint(value: &[u8]) -> u64 {
    let children = || json::children(value).into_iter();
    match value[0] {
        b'{' => children().fold(1, |sum: u64, member| {
            let name = member.name(value).unwrap_or_default();
            sum.wrapping_add(xxh3_64_with_seed(name.as_bytes(), fingerprint(&value[member.value])))
        }),
        b'[' => {
            children().fold(2, |seed, item| xxh3_64_with_seed(&fingerprint(&value[item.value]).to_le_bytes(), seed))
        }
        b'"' => serde_json::from_slice::<String>(value)
            .map_or_else(|_| xxh3_64(value), |text| xxh3_64_with_seed(text.as_bytes(), 3)),
        _ => xxh3_64(value),
    }
}
