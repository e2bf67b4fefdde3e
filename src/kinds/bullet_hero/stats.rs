//! `stats/<id>.json`: the game's scores for a level. They are never written, and outlive lost metadata.

use std::path::Path;

use crate::codec::json;
use crate::disk::look;
use crate::level::{LevelId, Role};

/// The id and the name of each level that has scores in this game folder.
pub fn levels_in(root: &Path) -> Vec<(LevelId, String)> {
    let folder = root.join("stats");
    let names = look::names_in(&folder).unwrap_or_default();
    names.iter().filter_map(|name| read(&folder.join(name))).collect()
}

fn read(file: &Path) -> Option<(LevelId, String)> {
    let bytes = look::read(file, Role::Metadata.size_limit()).ok()?;
    let whole = json::without_bom(&bytes);
    let members = json::find(whole, &["v"]).map_or(whole, |span| &whole[span]);
    let text = |key| serde_json::from_slice::<String>(&members[json::find(members, &[key])?]).ok();
    let id = LevelId::from_guid(LevelId::new(&text("level_id")?)?.guid()?)?;
    Some((id, text("name").or_else(|| super::metadata::text_at(members, &["name"]))?))
}
