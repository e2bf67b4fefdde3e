//! Setting a list of names in JSON, where an item may hold more than its name.

use crate::codec::json;

/// How a kind's items carry their names.
pub struct Naming<'a> {
    pub name_of: &'a dyn Fn(&[u8]) -> Option<String>,
    /// The item under another name, or with none a new item.
    pub named: Named<'a>,
    /// A name that is much like one that goes is that one, corrected.
    pub respells: bool,
}

type Named<'a> = &'a dyn Fn(Option<&[u8]>, &str) -> Option<Vec<u8>>;

/// `json` with the list at `path` holding `names`. An item that stays keeps its bytes, one whose
/// spelling is corrected keeps its other members, and one with no name that we can show is kept.
pub fn set(json: &[u8], path: &[&str], names: &[String], naming: &Naming) -> Option<Vec<u8>> {
    let list = json::find(json, path).map(|span| &json[span]).filter(|list| list.starts_with(b"[")).unwrap_or(b"[]");
    let item = |child: json::Child| {
        let item = &list[child.value];
        ((naming.name_of)(item).filter(|name| !name.trim().is_empty()), item)
    };
    let mut old: Vec<_> = json::children(list).into_iter().map(item).collect();
    let mut items = Vec::new();
    for name in names {
        let is_respelled = |own: &String| {
            naming.respells && !names.contains(own) && strsim::normalized_damerau_levenshtein(own, name) >= 0.75
        };
        let same = old.iter().position(|(own, _)| own.as_ref() == Some(name));
        items.push(match (same, old.iter().position(|(own, _)| own.as_ref().is_some_and(is_respelled))) {
            (Some(index), _) => old.remove(index).1.to_vec(),
            (None, respelled) => (naming.named)(respelled.map(|index| old.remove(index).1), name)?,
        });
    }
    items.extend(old.iter().filter(|(name, _)| name.is_none()).map(|(_, item)| item.to_vec()));
    json::splice(json, path, str::from_utf8(&json::list_like(list, &items)).ok()?)
}

/// The names in a text such as `"a, b"`.
pub fn split(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// Where the list under `key` is one text it stays one, since the game that reads it may take nothing else.
pub fn set_in_one_text(json: &[u8], key: &str, names: &[String]) -> Option<Vec<u8>> {
    let old: String = serde_json::from_slice(&json[json::find(json, &[key])?]).ok()?;
    let comma = if old.contains(',') && !old.contains(", ") { "," } else { ", " };
    json::splice(json, &[key], &json::quoted(&names.join(comma)))
}
