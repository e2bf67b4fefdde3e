//! What Bullet Hero metadata says, and how it is made and edited.

use serde_json::json;

use super::codec::{Document, Node};
use super::content::source;
use crate::base::platform;
use crate::codec::json;
use crate::level::card::Difficulty;
use crate::level::lists::{self, Naming};
use crate::level::pair::COVERS;
use crate::level::{Card, CardEdit, LevelId, NO_PLACE, Seed, Source};

const DIFFICULTIES: [&str; 10] =
    ["Auto", "Drizzle", "Rain", "Downpour", "Hail", "Barrage", "Onslaught", "Deluge", "Inferno", "Singularity"];

pub fn card(metadata: &Document) -> Card {
    let mut card = Card::default();
    for (key, node) in metadata.root().fields() {
        match key {
            "level_id" if !metadata.has_fresh_id() => card.id = node.guid().and_then(LevelId::from_guid),
            "name" => card.name = shown(node).to_owned(),
            "desc" => card.description = shown(node).to_owned(),
            "logo" => card.cover = source(node),
            "vrs" => card.version = node.text().map(str::to_owned),
            "authors" => card.authors = node.items().map(|author| shown(author.get("name")).to_owned()).collect(),
            "tags" => card.tags = node.items().filter_map(Node::text).map(str::to_owned).collect(),
            "duration" => {
                card.seconds = node.float().filter(|seconds| seconds.is_finite() && *seconds > 0.0).map(f64::from)
            }
            "difficulty" => card.difficulty = node.int().filter(|&rank| rank > 0).map(difficulty),
            _ => {}
        }
    }
    card.needs_cover = card.cover.as_ref().and_then(Source::inside).is_some_and(|cover| cover != COVERS[0]);
    card
}

fn difficulty(rank: i64) -> Difficulty {
    Difficulty { rank, name: DIFFICULTIES[(rank as usize).min(DIFFICULTIES.len()) - 1] }
}

/// Which of these languages to show: the user's, else English, else the first.
fn preferred(languages: &[&str], users: &str) -> usize {
    let find = |wanted: &str| {
        languages.iter().position(|language| {
            language.split(['-', '_']).next().is_some_and(|code| code.eq_ignore_ascii_case(wanted))
        })
    };
    find(users).or_else(|| find("en")).unwrap_or(0)
}

/// An `IString` as the user should see it.
pub fn shown(text: Node<'_>) -> &str {
    let translation = || {
        let translations: Vec<_> = text.get("strs").items().collect();
        let languages: Vec<_> = translations.iter().map(|one| one.get("lang").text().unwrap_or_default()).collect();
        translations.get(preferred(&languages, platform::language()))?.get("v").text()
    };
    text.get("v").text().or_else(translation).unwrap_or_default()
}

/// Generation 1, which every build of the game opens.
pub fn default(seed: &Seed) -> String {
    let is_cover =
        |name: &&str| ["logo.png", "logo.jpg", "logo.jpeg"].iter().any(|cover| cover.eq_ignore_ascii_case(name));
    let cover = seed.site.names.iter().filter_map(|name| name.to_str()).rfind(is_cover).unwrap_or(COVERS[0]);
    let members = json!({
        "level_id": seed.id.guid().unwrap_or_else(uuid::Uuid::new_v4).to_string(),
        "name": [0, {"v": seed.name}],
        "logo": {"uri_type": 1, "uri": cover},
        "min_generation": 1,
    });
    json!({"g": 1, "v": members}).to_string()
}

pub fn edit(json: &[u8], edit: &CardEdit) -> Result<Vec<u8>, String> {
    let set = |json: &[u8], path: &[&str], text: &str| json::splice(json, path, &json::quoted(text));
    let edited = match edit {
        CardEdit::Id(id) => set(json, &["v", "level_id"], id.as_str()),
        CardEdit::Name(name) => set_text(json, &["v", "name"], name),
        CardEdit::Description(description) => set_text(json, &["v", "desc"], description),
        CardEdit::Version(version) if is_version(version) => set(json, &["v", "vrs"], version),
        CardEdit::Version(_) => return Err("the game takes a version of two to four numbers, such as 1.0".into()),
        CardEdit::Tags(tags) => {
            let name_of = &|item: &[u8]| serde_json::from_slice(item).ok();
            lists::set(
                json,
                &["v", "tags"],
                tags,
                &Naming { name_of, respells: false, named: &|_, tag| Some(json::quoted(tag).into()) },
            )
        }
        CardEdit::Authors { names, respells } => set_authors(json, &["v", "authors"], names, *respells),

        CardEdit::Order(_) | CardEdit::Disown | CardEdit::Set { .. } | CardEdit::ForgetCoverCredits => None,
        CardEdit::Cover(file) => json::splice(json, &["v", "logo", "uri_type"], "1")
            .or_else(|| json::splice(json, &["v", "logo"], r#"{"uri_type":1}"#))
            .and_then(|json| set(&json, &["v", "logo", "uri"], file)),
    };
    edited.ok_or_else(|| NO_PLACE.into())
}

pub fn set_authors(json: &[u8], path: &[&str], names: &[String], respells: bool) -> Option<Vec<u8>> {
    const NEW_AUTHOR: &[u8] = br#"{"name":[0,{"v":""}],"credit":[0,{"v":""}],"url":""}"#;
    let name_of = &|item: &[u8]| text_at(item, &["name"]);
    let named = &|item: Option<&[u8]>, name: &str| set_text(item.unwrap_or(NEW_AUTHOR), &["name"], name);
    lists::set(json, path, names, &Naming { name_of, named, respells })
}

/// As .NET reads one.
fn is_version(text: &str) -> bool {
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()) && part.parse::<i32>().is_ok();
    (2..=4).contains(&text.split('.').count()) && text.split('.').all(is_number)
}

/// The steps from the `IString` at `path` to the text that is shown of it.
fn steps_to_shown(json: &[u8], path: &[&str]) -> Option<Vec<String>> {
    let at = |steps: &[&str]| json::find(json, &[path, steps].concat()).map(|span| &json[span]);
    let translations = at(&["1", "strs"]).map_or(0, |list| json::children(list).len());
    let language = |index: usize| serde_json::from_slice(at(&["1", "strs", &index.to_string(), "lang"])?).ok();
    let languages: Vec<&str> = (0..translations).map(|index| language(index).unwrap_or("en")).collect();
    let index = preferred(&languages, platform::language()).to_string();
    let steps: &[&str] = match serde_json::from_slice::<f64>(at(&["0"])?).ok()? {
        0.0 => &["1", "v"],
        1.0 if translations > 0 => &["1", "strs", &index, "v"],
        _ => return None,
    };
    Some(path.iter().chain(steps).map(|step| (*step).to_owned()).collect())
}

pub fn text_at(json: &[u8], path: &[&str]) -> Option<String> {
    let steps = steps_to_shown(json, path)?;
    serde_json::from_slice(&json[json::find(json, &steps.iter().map(String::as_str).collect::<Vec<_>>())?]).ok()
}

/// Sets an `IString`. Of translations, only the one that is shown changes.
fn set_text(json: &[u8], path: &[&str], text: &str) -> Option<Vec<u8>> {
    let quoted = json::quoted(text);
    match steps_to_shown(json, path) {
        Some(steps) => json::splice(json, &steps.iter().map(String::as_str).collect::<Vec<_>>(), &quoted),
        None => json::splice(json, path, &format!(r#"[0,{{"v":{quoted}}}]"#)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_language_comes_before_english_before_the_first() {
        assert_eq!(preferred(&["ru", "en", "fr-FR"], "fr"), 2);
        assert_eq!(preferred(&["ru", "EN", "fr"], "ja"), 1);
        assert_eq!(preferred(&["ru", "fr"], "ja"), 0);
    }

    #[test]
    fn an_edit_keeps_the_other_translations_however_the_tag_is_spelled() {
        for tag in ["1", "1.0", "1e0"] {
            // Nobody's language, so the first is the one that is shown.
            let with = |first| {
                format!(r#"{{"name":[{tag},{{"strs":[{{"lang":"qaa","v":"{first}"}},{{"lang":"qab","v":"Two"}}]}}]}}"#)
            };
            assert_eq!(set_text(with("One").as_bytes(), &["name"], "New").unwrap(), with("New").as_bytes());
        }
    }
}
