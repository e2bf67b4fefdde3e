//! A collection's own document, and what a level takes from it: media and credit records.

use serde_json::json;
use uuid::Uuid;

use super::assets::AssetType;
use super::codec::{Document, Node, Root};
use super::content::{self, as_game};
use super::credits::{self, Credited};
use super::media::{Media, MediaId, MediaType};
use super::tally::Tally;
use super::{metadata, rules};
use crate::codec::Encoded;
use crate::codec::{Content, Fault, Format, Style, json};
use crate::level::{Finding, Resource};

pub const DOCUMENTS: [&str; 2] = ["collection.json", "collection.blob"];

#[derive(Default)]
pub struct Contents {
    pub id: Option<Uuid>,
    pub name: String,
    pub authors: Vec<String>,
    pub licence: String,
    pub media: Vec<MediaEntry>,
    pub records: Vec<CreditRecord>,
    /// Against the game's rules. None names a file.
    pub faults: Vec<Finding>,
}

/// A texture, a font or an audio file, as its list has it.
#[derive(Clone)]
pub struct MediaEntry {
    pub id: MediaId,
    pub resource: Resource,
    json: Vec<u8>,
}

#[derive(Clone)]
pub struct CreditRecord {
    pub is_for: Subject,
    json: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Media(MediaId),
    Asset(Uuid),
}

impl Contents {
    pub fn read(bytes: &[u8], format: Format) -> Result<Self, Fault> {
        let document = Document::read(bytes, Format::of(bytes).unwrap_or(format), Root::Collection)?;
        let root = document.root();
        let mut tally = Tally::of(root);
        rules::check_limits(&document, "the collection", &mut tally);
        for media in Media::all_in(root) {
            rules::check_media(&media, &mut tally);
        }
        Ok(Self {
            id: root.get("collection_id").guid().filter(|id| !id.is_nil()),
            name: metadata::shown(root.get("name")).to_owned(),
            authors: credits::author_names(root).into_iter().map(String::from).collect(),
            licence: super::licences::Licence::of(root.get("license")).name(),
            media: MediaEntry::all_in(root),
            records: CreditRecord::all_in(root),
            faults: tally.findings(),
        })
    }
}

/// Of a document of another generation, this much can still be had.
pub fn name_in_unread(json: &[u8]) -> Option<String> {
    metadata::text_at(json, &["v", "name"])
}

/// The document in its own format, under another id.
pub fn with_id(bytes: &[u8], id: Uuid) -> Option<Vec<u8>> {
    let set = |json: &[u8]| json::splice(json, &["v", "collection_id"], &json::quoted(&id.to_string()));
    if Format::of(bytes) != Some(Format::Blob) {
        return set(bytes);
    }
    let old = Document::read(bytes, Format::Blob, Root::Collection).ok().filter(|old| old.obstacle().is_none())?;
    let new = Document::read(&set(&old.json())?, Format::Json, Root::Collection).ok()?;
    Some(Content::from_encoded(new).to_bytes(Format::Blob, Style::Compact))
}

impl MediaEntry {
    fn all_in(holder: Node) -> Vec<Self> {
        let entry = |media: Media| Self {
            id: (media.media_type, media.id),
            resource: media.resource(),
            json: media.node.json(),
        };
        Media::all_in(holder).into_iter().map(entry).collect()
    }

    pub fn in_level(level: &Content) -> Vec<Self> {
        as_game(level).map(|level| Self::all_in(level.root().get("resources"))).unwrap_or_default()
    }

    /// Whether the two differ in no more than their ids and files.
    pub fn is_set_up_like(&self, other: &Self) -> bool {
        let rest = |entry: &Self| json::without(&json::without(&entry.json, "src"), entry.id.0.id_key());
        self.id.0 == other.id.0 && rest(self) == rest(other)
    }

    /// A level's JSON with this in it under `id`. With a `file` in the level's folder, that is its one source.
    pub fn add_to(&self, level: Vec<u8>, id: i64, file: Option<&str>) -> Option<Vec<u8>> {
        let mut entry = json::splice(&self.json, &[self.id.0.id_key()], &id.to_string())?;
        if let Some(file) = file {
            entry = json::splice(&entry, &["src"], &json!([{"uri_type": 1, "uri": file}]).to_string())?;
        }
        content::with_resource(level, self.id.0.list(), entry)
    }
}

impl CreditRecord {
    fn all_in(holder: Node) -> Vec<Self> {
        let mut all = Vec::new();
        for record in holder.get("resources_meta").items() {
            let Credited(number, id) = Credited::by(record);
            let is_for = match MediaType::ALL.into_iter().find(|media_type| *media_type as i64 == number) {
                Some(media_type) => Subject::Media((media_type, id)),
                None if AssetType::ALL.iter().any(|asset_type| asset_type.number() == number) => {
                    Subject::Asset(record.get("resource_guid").guid().unwrap_or_default())
                }
                None => continue,
            };
            all.push(Self { is_for, json: record.json() });
        }
        all
    }

    pub fn in_metadata(metadata: &Content) -> Vec<Self> {
        as_game(metadata).map(|metadata| Self::all_in(metadata.root())).unwrap_or_default()
    }

    /// A level's metadata with this in it, as the record of `subject`.
    /// `None` for an asset's record, which metadata of generation 1 has no place for.
    pub fn add_to(&self, metadata: &[u8], subject: Subject) -> Option<Vec<u8>> {
        let record = match (subject, credits::takes_guids(metadata)) {
            (Subject::Asset(_), false) => return None,
            (Subject::Asset(id), true) => json::splice(&self.json, &["resource_guid"], &json::quoted(&id.to_string()))?,
            (Subject::Media((_, id)), takes_guids) => {
                let record = json::splice(&self.json, &["resource_id"], &id.to_string())?;
                if takes_guids {
                    record
                } else {
                    json::without(&json::without(&record, "resource_guid"), "ai_generated")
                }
            }
        };
        content::appended(metadata, &["v", "resources_meta"], [record])
    }
}
