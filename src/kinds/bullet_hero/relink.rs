//! Pointing a document at files that were copied in. For an export it names no path of the sender's machine, which would tell their user name.

use std::collections::{BTreeMap, HashMap};

use super::media::MediaType;
use crate::codec::json::{self, Index, ValueId};
use crate::level::Source;

const IN_FOLDER: &str = "1";
const ABSOLUTE: f64 = 2.0;

/// `files` gives the name in the level's folder for each path that was copied in.
pub fn relinked(json: &[u8], files: &HashMap<String, String>) -> Vec<u8> {
    let index = Index::of(json.to_vec());
    let mut values = BTreeMap::new();
    for sources in source_lists(&index) {
        let all: Vec<_> = index.children(sources).collect();
        if all.iter().all(|key| needs_no_change(&index, *key, files)) {
            continue;
        }
        let mut kept: Vec<_> = all.iter().filter_map(|key| travelling(&index, *key, files)).collect();
        if kept.is_empty() {
            kept.extend(by_name_alone(&index, all[0]));
        }
        values.insert(sources, String::from_utf8_lossy(&json::list_like(index.value(sources), &kept)).into_owned());
    }
    if let Some(logo) = at(&index, &["v", "logo"])
        && let Some(new) = travelling(&index, logo, files).or_else(|| by_name_alone(&index, logo))
    {
        values.insert(logo, String::from_utf8_lossy(&new).into_owned());
    }
    index.with_values(&values)
}

/// Like [`relinked`], for the level itself: a path that is not among `files` stays.
pub fn repointed(json: &[u8], files: &HashMap<String, String>) -> Vec<u8> {
    let index = Index::of(json.to_vec());
    let file_for = |key| files.get(&*index.string_at(key, "uri")?);
    let mut values = BTreeMap::new();
    for sources in source_lists(&index).filter(|list| index.children(*list).any(|key| file_for(key).is_some())) {
        let mut keys = Vec::new();
        let mut uris = std::collections::HashSet::new();
        for key in index.children(sources) {
            let file = file_for(key);
            if uris.insert(file.cloned().or(index.string_at(key, "uri").map(String::from))) {
                let own = index.value(key);
                keys.push(file.and_then(|file| in_folder(own, file)).unwrap_or(own.to_vec()));
            }
        }
        values.insert(sources, String::from_utf8_lossy(&json::list_like(index.value(sources), &keys)).into_owned());
    }
    if let Some(logo) = at(&index, &["v", "logo"])
        && let Some(new) = file_for(logo).and_then(|file| in_folder(index.value(logo), file))
    {
        values.insert(logo, String::from_utf8_lossy(&new).into_owned());
    }
    index.with_values(&values)
}

fn at(index: &Index, path: &[&str]) -> Option<ValueId> {
    path.iter().try_fold(Index::TOP, |value_id, key| index.member(value_id, key))
}

fn source_lists(index: &Index) -> impl Iterator<Item = ValueId> {
    let lists =
        MediaType::ALL.into_iter().filter_map(|media_type| at(index, &["v", "resources", "v", media_type.list()]));
    lists.flat_map(|list| index.children(list)).filter_map(|resource| index.member(resource, "src"))
}

fn needs_no_change(index: &Index, key: ValueId, files: &HashMap<String, String>) -> bool {
    travelling(index, key, files).as_deref() == Some(index.value(key))
}

/// A `ResourceKey` as it goes into the export. `None` for a path that stays behind.
fn travelling(index: &Index, key: ValueId, files: &HashMap<String, String>) -> Option<Vec<u8>> {
    let uri = index.string_at(key, "uri").unwrap_or_default();
    if let Some(file) = files.get(&*uri) {
        return in_folder(index.value(key), file);
    }
    let leads_outside = match index.number_at(key, "uri_type") {
        Some(ABSOLUTE) => true,
        Some(1.0) => matches!(Source::relative(&uri), Source::Outside(_)),
        _ => false,
    };
    if leads_outside && !uri.is_empty() { None } else { Some(index.value(key).to_vec()) }
}

/// For a file that is missing: whoever gets the level can still put it into the folder.
fn by_name_alone(index: &Index, key: ValueId) -> Option<Vec<u8>> {
    in_folder(index.value(key), index.string_at(key, "uri")?.rsplit(['/', '\\']).next()?)
}

fn in_folder(key: &[u8], file: &str) -> Option<Vec<u8>> {
    json::splice(&json::splice(key, &["uri"], &json::quoted(file))?, &["uri_type"], IN_FOLDER)
}
