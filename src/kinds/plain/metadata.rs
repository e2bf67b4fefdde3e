//! Plain metadata, read leniently: the usual keys under their usual names, in any letter case.

use serde_json::{Map, Value, json};

use crate::codec::json;
use crate::level::lists::{self, Naming};
use crate::level::{Card, CardEdit, LevelId, Seed};

const ID: &[&str] = &["id", "level_id"];
const NAME: &[&str] = &["name", "title"];
const DESCRIPTION: &[&str] = &["description"];
const AUTHORS: &[&str] = &["authors", "author"];
const TAGS: &[&str] = &["tags"];
const VERSION: &[&str] = &["version"];

/// The top-level members as they are spelled.
struct Members<'a>(Vec<(String, &'a [u8])>);

impl<'a> Members<'a> {
    fn of(json: &'a [u8]) -> Self {
        let json = json::without_bom(json);
        Self(
            json::children(json)
                .into_iter()
                .filter_map(|child| Some((child.name(json)?, &json[child.value])))
                .collect(),
        )
    }

    fn find(&self, keys: &[&str]) -> Option<&(String, &'a [u8])> {
        let exact = keys.iter().find_map(|key| self.0.iter().rfind(|(name, value)| name == key && *value != b"null"));
        exact.or_else(|| keys.iter().find_map(|key| self.0.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key))))
    }

    /// The key that the file uses, or else the usual one.
    fn key<'k>(&'k self, keys: &[&'k str]) -> &'k str {
        self.find(keys).map_or(keys[0], |(name, _)| name)
    }

    fn text(&self, keys: &[&str]) -> Option<String> {
        as_text(self.find(keys)?.1)
    }

    fn texts(&self, keys: &[&str]) -> Vec<String> {
        match self.find(keys) {
            Some((_, list @ [b'[', ..])) => {
                json::children(list).into_iter().filter_map(|item| as_text(&list[item.value])).collect()
            }
            _ => self.text(keys).into_iter().filter(|text| !text.is_empty()).collect(),
        }
    }
}

/// A string, a number with all its digits, or an object's name.
fn as_text(value: &[u8]) -> Option<String> {
    match value.first()? {
        b'"' => serde_json::from_slice(value).ok(),
        b'-' | b'0'..=b'9' => String::from_utf8(value.to_vec()).ok(),
        b'{' => Members::of(value).text(NAME),
        _ => None,
    }
}

pub fn card(json: &[u8]) -> Card {
    let members = Members::of(json);
    Card {
        id: members.text(ID).and_then(|id| LevelId::new(&id)),
        name: members.text(NAME).unwrap_or_default(),
        description: members.text(DESCRIPTION).unwrap_or_default(),
        authors: members.texts(AUTHORS),
        tags: match members.find(TAGS) {
            Some((_, [b'"', ..])) => lists::split(&members.text(TAGS).unwrap_or_default()),
            _ => members.texts(TAGS),
        },
        version: members.text(VERSION),
        ..Card::default()
    }
}

pub fn edit(json: &[u8], edit: &CardEdit) -> Option<Vec<u8>> {
    let members = Members::of(json);
    match edit {
        CardEdit::Name(name) => set_text(json, members.key(NAME), name),
        CardEdit::Description(description) => set_text(json, members.key(DESCRIPTION), description),
        CardEdit::Version(version) => match members.find(VERSION) {
            Some((key, [b'0'..=b'9', ..])) if version.parse::<serde_json::Number>().is_ok() => {
                json::splice(json, &[key], version)
            }
            _ => set_text(json, members.key(VERSION), version),
        },
        CardEdit::Authors { names, respells } => set_texts(json, &members, AUTHORS, names, *respells),
        CardEdit::Tags(tags) => lists::set_in_one_text(json, members.key(TAGS), tags)
            .or_else(|| set_texts(json, &members, TAGS, tags, false)),
        // A plain level's cover goes by its file's name.
        CardEdit::Cover(_) => Some(json.to_vec()),
        CardEdit::Order(_) | CardEdit::Disown | CardEdit::Set { .. } | CardEdit::ForgetCoverCredits => None,
        CardEdit::Id(id) => match members.find(ID) {
            Some((key, [b'0'..=b'9', ..])) if id.as_str().parse::<u64>().is_ok() => {
                json::splice(json, &[key], id.as_str())
            }
            Some((key, _)) => json::splice(json, &[key], &json::quoted(id.as_str())),
            // The folder's name is the id.
            None => Some(json.to_vec()),
        },
    }
}

/// An object there has its name set, as [`as_text`] reads it. One with no name is not ours to replace.
fn set_text(json: &[u8], key: &str, text: &str) -> Option<Vec<u8>> {
    match json::find(json, &[key]).map(|span| &json[span]) {
        Some(object @ [b'{', ..]) => {
            json::splice(json, &[key, &Members::of(object).find(NAME)?.0], &json::quoted(text))
        }
        Some([b'[', ..]) => None,
        _ => json::splice(json, &[key], &json::quoted(text)),
    }
}

/// A single name stays single for as long as there is only one.
fn set_texts(json: &[u8], members: &Members, keys: &[&str], names: &[String], respells: bool) -> Option<Vec<u8>> {
    let key = members.key(keys);
    let old = members.find(keys).map_or(&b"null"[..], |(_, value)| value);
    let json = match old {
        [b'[', ..] | b"null" => json.to_vec(),
        [b'"', ..] if names.len() <= 1 => return set_text(json, key, names.first().map_or("", String::as_str)),
        b"\"\"" => json::splice(json, &[key], "[]")?,
        single => json::splice(json, &[key], &format!("[{}]", str::from_utf8(single).ok()?))?,
    };
    let model =
        json::find(&json, &[key, "0"]).map(|span| Members::of(&json[span])).filter(|first| first.find(NAME).is_some());
    let named = |item: Option<&[u8]>, name: &str| match (item, &model) {
        (Some(object @ [b'{', ..]), _) => set_text(object, Members::of(object).key(NAME), name),
        (None, Some(model)) => set_text(b"{}", model.key(NAME), name),
        _ => Some(json::quoted(name).into()),
    };
    lists::set(&json, &[key], names, &Naming { name_of: &as_text, named: &named, respells })
}

/// The keys that all the neighbours have, with empty values; or else the four usual ones.
pub fn default(seed: &Seed) -> Vec<u8> {
    let parse = |content: &std::sync::Arc<crate::codec::Content>| serde_json::from_slice(&content.json()).ok();
    let neighbours: Vec<Map<String, Value>> = seed.neighbours.iter().filter_map(parse).collect();
    let is = |keys: &[&str], key: &str| keys.iter().any(|known| known.eq_ignore_ascii_case(key));
    let shared = neighbours
        .first()
        .into_iter()
        .flatten()
        .filter(|(key, _)| neighbours.iter().all(|other| other.contains_key(*key)));
    let mut metadata = Map::new();
    for (key, value) in shared {
        // Something like a format's version is the same everywhere, and the game may need it.
        let is_personal = [ID, NAME, DESCRIPTION, AUTHORS, TAGS].iter().any(|keys| is(keys, key));
        let is_constant = !is_personal && neighbours.len() > 1 && neighbours.iter().all(|other| other[key] == *value);
        metadata.insert(key.clone(), if is_constant { value.clone() } else { emptied(value) });
    }
    if metadata.is_empty() {
        metadata.extend(
            [("name", json!("")), ("description", json!("")), ("authors", json!([])), ("tags", json!([]))]
                .map(|(key, value)| (key.to_owned(), value)),
        );
    }
    if seed.id_is_known && seed.id.as_str() != seed.name && !metadata.keys().any(|key| is(ID, key)) {
        metadata.insert(ID[0].to_owned(), json!(""));
    }
    let json = format!("{:#}\n", Value::from(metadata)).into_bytes();
    let edits = [CardEdit::Id(seed.id.clone()), CardEdit::Name(seed.name.to_owned())];
    edits.iter().fold(json, |json, one| edit(&json, one).unwrap_or(json))
}

fn emptied(value: &Value) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Bool(_) => false.into(),
        Value::Number(_) => 0.into(),
        Value::String(_) => "".into(),
        Value::Array(_) => json!([]),
        Value::Object(_) => json!({}),
    }
}
