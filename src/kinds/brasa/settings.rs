//! The fields of `project.brasa`, as lines of the details form.

use super::assets::{AssetType, Assets};
use crate::base::text;
use crate::codec::json::{self, Index, ValueId};
use crate::level::{NO_PLACE, Setting, lists};

const TOP: ValueId = Index::TOP;
const NEW_ACTION: &str = "input.*";

pub fn all(index: &Index, assets: &Assets) -> Vec<Setting> {
    let shown = |value: ValueId| index.string(value).map_or_else(|| index.shown(value), String::from);
    let listed = |list: ValueId| index.children(list).map(shown).collect::<Vec<_>>().join(", ");
    let one = |key: &str, label: &str| Setting::new(key, label, index.member(TOP, key).map(shown).unwrap_or_default());
    let globals = index.member(TOP, "globalObjects").map(listed).unwrap_or_default();
    let mut all = vec![
        one("width", "Width").hinted("In pixels."),
        one("height", "Height").hinted("In pixels."),
        one("startRoom", "Start room").one_of(assets.of_type(AssetType::Room).map(|room| room.name)),
        one("windowScale", "Window scale").hinted("How many times larger the window is. Empty for the engine's own."),
        one("fullscreen", "Full screen").one_of(["true", "false"]),
        one("scale", "Scaling").one_of(["integer", "fit", "stretch"]),
        Setting::new("globalObjects", "Global objects", globals).hinted("With commas between them."),
    ];
    for (action, keys) in index.member(TOP, "input").into_iter().flat_map(|input| index.members(input)) {
        let setting =
            Setting::new(format!("input.{action}"), format!("Keys for {}", text::clip(&action, 16)), listed(keys));
        all.push(setting.hinted("Such as Left, Pad:A. Empty removes the action."));
    }
    all.push(Setting::new(NEW_ACTION, "New action", "").hinted("Its name and its keys, as in jump: Space, Pad:A"));
    all
}

pub fn set(json: &[u8], Setting { key, value, .. }: &Setting) -> Result<Vec<u8>, String> {
    let should_be = |what: &str| format!("{key} should be {what}");
    let new = match key.as_str() {
        NEW_ACTION => match value.split_once(':') {
            Some((action, keys)) if !action.trim().is_empty() => return set_keys(json, action.trim(), keys),
            _ => return Err("a new action needs a name and keys, as in jump: Space".into()),
        },
        _ if let Some(action) = key.strip_prefix("input.") => return set_keys(json, action, value),
        "width" | "height" => {
            value.parse::<std::num::NonZeroU32>().map_err(|_| should_be("a whole number above 0"))?.to_string()
        }
        "startRoom" if value.is_empty() => return Err(should_be("a room")),
        _ if value.is_empty() => return Ok(json::without(json, key)),
        "windowScale" => match value.parse::<serde_json::Number>() {
            Ok(number) if number.as_f64() > Some(0.0) => value.clone(),
            _ => return Err(should_be("a number above 0")),
        },
        "fullscreen" => value.clone(),
        "globalObjects" => list(json, &[key], value),
        _ => json::quoted(value),
    };
    json::splice(json, &[key], &new).ok_or_else(|| NO_PLACE.into())
}

/// Of the names in `typed`, spaced like the list that is at `path`.
fn list(json: &[u8], path: &[&str], typed: &str) -> String {
    let old = json::find(json, path).map(|span| &json[span]).filter(|old| old.starts_with(b"[")).unwrap_or(b"[]");
    let items: Vec<_> = lists::split(typed).iter().map(|name| json::quoted(name).into_bytes()).collect();
    String::from_utf8_lossy(&json::list_like(old, &items)).into_owned()
}

fn set_keys(json: &[u8], action: &str, keys: &str) -> Result<Vec<u8>, String> {
    let old = json::find(json, &["input"]).map(|span| &json[span]).filter(|old| *old != b"null").unwrap_or(b"{}");
    let new = if keys.trim().is_empty() {
        json::without(old, action)
    } else {
        json::splice(old, &[action], &list(old, &[action], keys)).ok_or(NO_PLACE)?
    };
    json::splice(json, &["input"], &String::from_utf8_lossy(&new)).ok_or_else(|| NO_PLACE.into())
}
