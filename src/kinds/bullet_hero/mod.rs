//! Levels of the game Bullet Hero.

pub mod assets;
mod graph;
mod level;
mod metadata;
mod outline;
mod relink;
pub mod stats;

use std::borrow::Cow;
use std::collections::HashMap;

use super::{
    Card, CardEdit, Claim, Document, Facts, Finding, Inspection, Kind, LevelId, Part, Remedy, Role, Seed, Site, Source,
    pair,
};
use crate::codec::game::{self, Node, Root};
use crate::codec::salvage::Salvaged;
use crate::codec::{Content, Fault, Format};

pub struct BulletHero;

fn root_of(role: Role) -> Root {
    match role {
        Role::Level | Role::Data => Root::Level,
        Role::Metadata => Root::Metadata,
    }
}

fn as_game(content: &Content) -> Option<&game::Document> {
    if let Content::Game(document) = content { Some(document) } else { None }
}

/// Where a `ResourceKey` points.
fn source(key: Node) -> Option<Source> {
    let uri = key.get("uri").text().filter(|uri| !uri.is_empty())?;
    match key.get("uri_type").int()? {
        1 => Some(Source::relative(uri)),
        2 => Some(Source::Outside(uri.to_owned())),
        3 => Some(Source::Url(uri.to_owned())),
        4 => Some(Source::Shipped),
        _ => Some(Source::Unclear(uri.to_owned())),
    }
}

impl Kind for BulletHero {
    fn name(&self) -> &'static str {
        "bullet-hero"
    }

    fn documents(&self, site: &Site) -> Vec<Document> {
        pair::documents(site)
    }

    fn claim(&self, bytes: &[u8]) -> Claim {
        if game::is_game_document(bytes) {
            return Claim::Certain;
        }
        // Without quotes, spacing and all that is not ASCII, most damaged starts look alike.
        let start = bytes.iter().take(1024).filter(|byte| byte.is_ascii_graphic() && **byte != b'"');
        let start: Vec<u8> = start.copied().skip_while(|byte| !matches!(byte, b'{' | b'[')).collect();
        match start[..] {
            [b'{', b'g', b':', b'0'..=b'9', b',', b'v', b':', b'{', ..] => Claim::Certain,
            [b'{', b'g', b':', ..] | [b'{', b'g'] => Claim::Faint,
            _ => Claim::None,
        }
    }

    fn read(&self, role: Role, format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        if bytes.starts_with(crate::codec::plain::MAGIC) {
            return Err(Fault::NotUnderstood(
                "it is levelkeep's plain blob (byte 0), which the game cannot read".into(),
            ));
        }
        game::Document::read(&bytes, format, root_of(role)).map(Content::Game)
    }

    fn card(&self, metadata: &Content, _folder: &str) -> Card {
        as_game(metadata).map(metadata::card).unwrap_or_default()
    }

    fn id_in_unread(&self, metadata: &[u8]) -> Option<LevelId> {
        LevelId::from_guid(game::id_in_unread_metadata(metadata)?)
    }

    fn id_of_folder(&self, folder: &str) -> Option<LevelId> {
        LevelId::from_guid(LevelId::new(folder)?.guid()?)
    }

    fn facts(&self, level: &Content) -> Facts {
        as_game(level).map(level::facts).unwrap_or_default()
    }

    fn inspect(&self, level: &super::Reading) -> Inspection {
        let inspect = |level: &game::Document| Inspection {
            faults: graph::faults(level.root())
                .into_iter()
                .map(|(code, cause)| Finding::new(code, "", cause, Remedy::Edit))
                .collect(),
            activity: level::activity(level),
            ..Inspection::default()
        };
        level.content(Role::Level).and_then(|level| as_game(level)).map(inspect).unwrap_or_default()
    }

    fn outline(&self, role: Role, content: &Content) -> Vec<Part> {
        as_game(content).map(|document| outline::of(role, document.root())).unwrap_or_default()
    }

    fn default_document(&self, role: Role, seed: &Seed) -> Vec<u8> {
        let sparse = match role {
            Role::Level | Role::Data => level::EMPTY.to_owned(),
            Role::Metadata => metadata::default(seed),
        };
        // Reading it fills in every default, so that the file is as complete as one of the game's.
        game::Document::read(sparse.as_bytes(), Format::Json, root_of(role))
            .expect("a default document reads")
            .root()
            .json()
    }

    fn edit_card(&self, json: &[u8], edit: &CardEdit) -> Result<Vec<u8>, String> {
        metadata::edit(json, edit)
    }

    fn relink(&self, json: &[u8], files: &HashMap<String, String>) -> Vec<u8> {
        relink::relinked(json, files)
    }

    fn has_schema(&self) -> bool {
        true
    }

    fn vouches_for(&self, mended: &Content) -> bool {
        as_game(mended).is_some_and(game::Document::is_complete)
    }

    fn salvage(&self, role: Role, bytes: &[u8], snapshot: Option<&Content>) -> Option<Salvaged> {
        game::salvage::salvage(bytes, root_of(role), snapshot.and_then(as_game))
    }

    fn blob_warning(&self) -> Option<&'static str> {
        Some("This blob codec has not been tried against the game; the old file is kept, and undo brings it back.")
    }
}
