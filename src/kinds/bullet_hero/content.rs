//! Getting at the game's documents.

use super::codec::{Document, Node, Root};
use crate::codec::Content;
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
