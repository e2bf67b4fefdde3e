//! Where in its documents a level seems to keep its card, its media and its parts.

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::files::Sample;
use crate::level::Source;

/// Each list has the likeliest first. A key is compared in small letters, and by its letters alone.
const NAMES: [&str; 7] = ["title", "levelname", "mapname", "displayname", "songname", "name", "song"];
const AUTHORS: [&str; 8] = ["mapper", "charter", "levelauthor", "author", "creator", "credits", "designer", "artist"];
const COVERS: [&str; 6] = ["cover", "preview", "thumb", "picture", "icon", "image"];
const IDS: [&str; 5] = ["uid", "uuid", "guid", "iid", "id"];
const MOST_POINTERS: usize = 16;

#[derive(Default)]
pub struct Guesses<'a> {
    pub card_file: Option<&'a Path>,
    pub name: Vec<String>,
    pub authors: Vec<String>,
    pub cover: Vec<String>,
    pub media: Vec<String>,
    /// With the key of their ids, if they have any.
    pub parts: IndexMap<String, Option<&'static str>>,
    /// Pointers that any level of this game seems to have.
    pub telling_keys: Vec<String>,
}

/// All the values that one pointer stands for.
type Places<'a> = IndexMap<String, Vec<&'a Value>>;

impl<'a> From<&'a Sample> for Guesses<'a> {
    fn from(sample: &'a Sample) -> Self {
        let mut guesses = Self { telling_keys: telling_keys(&sample.documents[0].value), ..Self::default() };
        let is_a_medium = |value: &&Value| {
            let file = value.as_str().filter(|name| name.len() < 260 && name.contains('.')).map(Source::relative);
            let Some(file) = file.as_ref().and_then(Source::inside) else { return false };
            sample.documents.iter().all(|document| document.path != file) && sample.top.join(file).is_file()
        };
        let mut best_name = usize::MAX;
        for document in &sample.documents {
            let mut places = Places::new();
            gather(&document.value, &mut String::new(), &mut places);
            let mut media = Vec::new();
            for (pointer, values) in &places {
                if values.iter().take(50).any(is_a_medium) {
                    media.push(pointer.clone());
                }
                if pointer.ends_with("/*") && values.iter().all(|value| value.is_object()) {
                    guesses.add_parts(pointer, values);
                }
            }
            let texts = || places.iter().filter(|(_, values)| values[0].is_string()).map(|(pointer, _)| pointer);
            let name = best(texts().filter(|pointer| !pointer.contains('*')), &NAMES, |key, word| key == word);
            if let Some((rank, name)) = name.filter(|(rank, _)| *rank < best_name && document.path.iter().count() == 1)
            {
                best_name = rank;
                guesses.card_file = Some(&document.path);
                guesses.name = vec![name.clone()];
                guesses.authors = Vec::from_iter(best(texts(), &AUTHORS, names_a_person).map(|(_, one)| one.clone()));
                let pictures = media.iter().filter(|one| !one.contains('*') && places[*one].iter().any(is_a_picture));
                let cover = best(pictures, &COVERS, |key, word| key.contains(word));
                guesses.cover = Vec::from_iter(cover.map(|(_, one)| one.clone()));
            }
            media.retain(|pointer| !guesses.media.contains(pointer));
            guesses.media.extend(media);
        }
        guesses.media.retain(|pointer| !guesses.cover.contains(pointer));
        guesses.media.truncate(MOST_POINTERS);
        guesses.parts.retain(|pointer, _| !guesses.authors.iter().any(|authors| authors.starts_with(pointer)));
        guesses.parts.truncate(MOST_POINTERS);
        guesses
    }
}

impl Guesses<'_> {
    /// A list inside a part is only worth naming if its items have ids.
    fn add_parts(&mut self, pointer: &str, items: &[&Value]) {
        let tells_apart = |key: &&str| {
            let ids = items.iter().filter_map(|item| item.get(key)).filter(|id| id.is_string() || id.is_number());
            ids.map(Value::to_string).collect::<HashSet<_>>().len() == items.len()
        };
        let id = IDS.into_iter().find(tells_apart);
        if id.is_some() || pointer.matches('*').count() == 1 {
            let known = self.parts.entry(pointer.to_owned()).or_insert(id);
            *known = known.filter(|_| id.is_some());
        }
    }
}

fn step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

fn gather<'a>(value: &'a Value, pointer: &mut String, places: &mut Places<'a>) {
    const DEEPEST: usize = 6;
    const MOST_PLACES: usize = 5000;
    if let Some(values) = places.get_mut(pointer.as_str()) {
        values.push(value);
    } else if places.len() < MOST_PLACES {
        places.insert(pointer.clone(), vec![value]);
    }
    if pointer.matches('/').count() == DEEPEST {
        return;
    }
    let length = pointer.len();
    let mut go_into = |step: &str, inner: &'a Value| {
        pointer.push_str(step);
        gather(inner, pointer, places);
        pointer.truncate(length);
    };
    match value {
        Value::Array(items) => items.iter().filter(|item| !item.is_number()).for_each(|item| go_into("/*", item)),
        Value::Object(members) => {
            members.iter().filter(|(key, _)| !key.contains('*')).for_each(|(key, inner)| go_into(&step(key), inner));
        }
        _ => {}
    }
}

/// The pointer that `fits` the earliest of the `words`, and how early that is. The last key counts, with the one before
/// it where the last is only a name.
fn best<'p>(
    pointers: impl Iterator<Item = &'p String>,
    words: &[&str],
    fits: impl Fn(&str, &str) -> bool,
) -> Option<(usize, &'p String)> {
    let rank = |pointer: &'p String| {
        let letters = |key: &str| key.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), "");
        let mut keys = pointer.rsplit('/').filter(|key| *key != "*").map(letters);
        let last = keys.next()?;
        let owner = keys.next().filter(|_| last == "name").map(|owner| owner + "name");
        let rank = words.iter().position(|word| fits(&last, word) || owner.as_ref().is_some_and(|key| fits(key, word)));
        Some((rank? + words.len() * pointer.matches('/').count(), pointer))
    };
    pointers.filter_map(rank).min_by_key(|(rank, _)| *rank)
}

fn names_a_person(key: &str, word: &str) -> bool {
    matches!(key.strip_prefix(word), Some("" | "s" | "name" | "sname"))
}

fn is_a_picture(value: &&Value) -> bool {
    let name = value.as_str().unwrap_or_default().to_lowercase();
    [".png", ".jpg", ".jpeg", ".webp"].iter().any(|ending| name.ends_with(ending))
}

/// Lists and objects say more of a format than a name or a version does.
fn telling_keys(value: &Value) -> Vec<String> {
    let Some(members) = value.as_object() else { return Vec::new() };
    let mut members: Vec<_> = members.iter().filter(|(key, value)| !value.is_null() && !key.contains('*')).collect();
    members.sort_by_key(|(_, value)| !value.is_array() && !value.is_object());
    members.into_iter().take(2).map(|(key, _)| step(key)).collect()
}
