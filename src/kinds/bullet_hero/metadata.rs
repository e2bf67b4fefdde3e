//! What Bullet Hero metadata says, and how it is made and edited.

use serde_json::json;

use super::source;
use crate::base::platform;
use crate::codec::game::{Document, Node};
use crate::codec::json;
use crate::kinds::pair::COVERS;
use crate::kinds::{Card, CardEdit, Difficulty, LevelId, Seed, Source};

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

pub fn edit(json: &[u8], edit: &CardEdit) -> Option<Vec<u8>> {
    match edit {
        CardEdit::Id(id) => json::splice(json, &["v", "level_id"], &json::quoted(id.as_str())),
        CardEdit::Name(name) => set_text(json, "name", name),
    }
}

/// Sets an `IString`. Of translations, only the one that is shown changes.
fn set_text(json: &[u8], key: &str, text: &str) -> Option<Vec<u8>> {
    let at = |path: &[&str]| json::find(json, &[&["v", key], path].concat()).map(|span| &json[span]);
    let quoted = json::quoted(text);
    let translations = at(&["1", "strs"]).map(json::children).unwrap_or_default();
    match at(&["0"]) {
        Some(b"0") => json::splice(json, &["v", key, "1", "v"], &quoted),
        Some(b"1") if !translations.is_empty() => {
            let language = |index: usize| serde_json::from_slice(at(&["1", "strs", &index.to_string(), "lang"])?).ok();
            let languages: Vec<&str> = (0..translations.len()).map(|index| language(index).unwrap_or("en")).collect();
            let index = preferred(&languages, platform::language()).to_string();
            json::splice(json, &["v", key, "1", "strs", &index, "v"], &quoted)
        }
        _ => json::splice(json, &["v", key], &format!(r#"[0,{{"v":{quoted}}}]"#)),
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
}
