//! Getting at the game's documents.

use super::codec::{Document, Node, Root};
use crate::codec::{Content, json};
use crate::level::{Role, Source};

pub fn root_of(role: Role) -> Root {
    match role {
        Role::Level | Role::Data => Root::Level,
        Role::Metadata => Root::Metadata,
    }
}

pub fn as_game(content: &Content) -> Option<&Document> {
    content.encoded()?.downcast()
}

/// Where a `ResourceKey` points.
pub fn source(key: Node) -> Option<Source> {
    let uri = key.get("uri").text().filter(|uri| !uri.is_empty())?;
    match key.get("uri_type").int()? {
        1 => Some(Source::relative(uri)),
        2 => Some(Source::Outside(uri.to_owned())),
        3 => Some(Source::Url(uri.to_owned())),
        4 => Some(Source::Shipped),
        _ => Some(Source::Unclear(uri.to_owned())),
    }
}

/// A level's JSON in which this section is there, if only with its defaults.
pub fn with_section(level: Vec<u8>, key: &str) -> Option<Vec<u8>> {
    match json::find(&level, &["v", key]) {
        Some(span) if &level[span.clone()] != b"null" => Some(level),
        _ => json::splice(&level, &["v", key], r#"{"g":1,"v":{}}"#),
    }
}

/// `json` with `items` at the end of the list at `path`, which need not be there yet.
pub fn appended(json: &[u8], path: &[&str], items: impl IntoIterator<Item = Vec<u8>>) -> Option<Vec<u8>> {
    let list = json::find(json, path).map(|span| &json[span]).filter(|list| list.starts_with(b"[")).unwrap_or(b"[]");
    let all: Vec<_> = json::children(list).into_iter().map(|item| list[item.value].to_vec()).chain(items).collect();
    json::splice(json, path, str::from_utf8(&json::list_like(list, &all)).ok()?)
}

/// A level's JSON with one more item in this list of its resources.
pub fn with_resource(level: Vec<u8>, list: &str, item: Vec<u8>) -> Option<Vec<u8>> {
    appended(&with_section(level, "resources")?, &["v", "resources", "v", list], [item])
}
