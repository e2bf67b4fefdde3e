//! Themes, effects, shapes and prefabs: what a level and the device's libraries both hold, by guid.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
use uuid::Uuid;

use super::codec::{Document, Node, Root};
use super::content;
use super::media::{MediaId, MediaType};
use crate::codec::json::{self, Index, Token, ValueId};
use crate::codec::{Content, Encoded, Fault, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AssetType {
    Theme,
    Effect,
    Shape,
    Prefab,
}

impl AssetType {
    pub const ALL: [Self; 4] = [Self::Theme, Self::Effect, Self::Shape, Self::Prefab];

    pub fn name(self) -> &'static str {
        self.folder().trim_end_matches('s')
    }

    pub fn folder(self) -> &'static str {
        ["themes", "effects", "shapes", "prefabs"][self as usize]
    }

    /// As in a credit record.
    pub fn number(self) -> i64 {
        5 + self as i64
    }

    /// Those of this type in a level, with their ids.
    pub(super) fn all_in(self, level: Node<'_>) -> impl Iterator<Item = (Uuid, Node<'_>)> {
        let (list, id, _) = self.stored_as();
        level.get("resources").get(list).items().map(move |node| (node.get(id).guid().unwrap_or_default(), node))
    }

    /// Its list in a level's resources, the field of its id, and its record.
    fn stored_as(self) -> (&'static str, &'static str, Root) {
        match self {
            Self::Theme => ("themes", "thid", Root::Theme),
            Self::Effect => ("eff", "eid", Root::Effect),
            Self::Shape => ("shapes", "shid", Root::Shape),
            Self::Prefab => ("prefabs", "pfid", Root::Prefab),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Asset {
    pub asset_type: AssetType,
    pub id: Uuid,
    pub name: String,
    /// A theme's colours.
    pub colors: Vec<[u8; 3]>,
    /// Compact and with every member, so equal assets have equal bytes.
    pub json: Vec<u8>,
    /// What copying it would lose.
    pub obstacle: Option<String>,
}

impl Asset {
    pub(super) fn of(asset_type: AssetType, node: Node) -> Self {
        let name =
            [node.get("name"), node.get("shname"), node.get("root").get("name")].into_iter().find_map(Node::text);
        let color = |color: Node| {
            ["r", "g", "b"].map(|channel| (color.get(channel).float().unwrap_or(0.0) * 255.0).round() as u8)
        };
        Self {
            asset_type,
            id: node.get(asset_type.stored_as().1).guid().unwrap_or_default(),
            name: name.unwrap_or_default().to_owned(),
            colors: node.get("mtx").items().map(color).collect(),
            json: node.json(),
            obstacle: None,
        }
    }

    pub fn read(asset_type: AssetType, format: Format, bytes: &[u8]) -> Result<Self, Fault> {
        let document = Document::read(bytes, Format::of(bytes).unwrap_or(format), asset_type.stored_as().2)?;
        Ok(Self { obstacle: document.obstacle().map(ToString::to_string), ..Self::of(asset_type, document.root()) })
    }

    pub fn in_level(level: &Content) -> Vec<Self> {
        let Some(level) = content::as_game(level) else { return Vec::new() };
        let of_type =
            |asset_type: AssetType| asset_type.all_in(level.root()).map(move |(_, node)| Self::of(asset_type, node));
        AssetType::ALL.into_iter().flat_map(of_type).collect()
    }

    /// `theme "Dusk"`.
    pub fn describe(&self) -> String {
        if self.name.is_empty() {
            format!("{} {}", self.asset_type.name(), self.id)
        } else {
            format!("{} \"{}\"", self.asset_type.name(), self.name)
        }
    }

    /// Guids are looked for in every string, since a prefab's modifications hold values of any type.
    fn guids(&self) -> impl Iterator<Item = (Uuid, std::ops::Range<usize>)> {
        let texts = json::tokens(&self.json).filter(|(token, span)| *token == Token::Text && span.len() == 38);
        texts.filter_map(|(_, span)| {
            Some((Uuid::try_parse_ascii(&self.json[span.start + 1..span.end - 1]).ok()?, span.start + 1..span.end - 1))
        })
    }

    pub fn names(&self) -> BTreeSet<Uuid> {
        self.guids().map(|(guid, _)| guid).filter(|guid| *guid != self.id && !guid.is_nil()).collect()
    }

    /// The textures and fonts that it takes from whatever level or collection it is in.
    pub fn media(&self) -> BTreeSet<MediaId> {
        media_places(&Index::of(self.json.clone())).into_values().collect()
    }

    pub fn with_media(&self, new: &HashMap<MediaId, i64>) -> Self {
        let index = Index::of(self.json.clone());
        let places = media_places(&index).into_iter();
        let values = places.filter_map(|(place, old)| Some((place, new.get(&old)?.to_string()))).collect();
        Self { json: index.with_values(&values), ..self.clone() }
    }

    pub fn with_ids(&self, new: &HashMap<Uuid, Uuid>) -> Self {
        let mut copy = Self { id: new.get(&self.id).copied().unwrap_or(self.id), ..self.clone() };
        for (new, span) in self.guids().filter_map(|(old, span)| Some((new.get(&old)?, span))) {
            copy.json[span].copy_from_slice(new.to_string().as_bytes());
        }
        copy
    }

    /// A level's JSON with this added to its resources, and every other byte as it was.
    pub fn add_to(&self, level: Vec<u8>) -> Option<Vec<u8>> {
        content::with_resource(level, self.asset_type.stored_as().0, self.json.clone())
    }
}

/// Where a texture or a font is named by a negative id, in a placement's overrides too.
fn media_places(index: &Index) -> BTreeMap<ValueId, MediaId> {
    const OVERRIDDEN_BY: [(MediaType, u32); 2] = [(MediaType::Texture, 0x0204), (MediaType::Font, 0x0302)];
    let mut places = BTreeMap::new();
    for object in index.value_ids().filter(|&value| index.is_object(value)) {
        let overridden = index.member(object, "key").and_then(|key| index.number_at(key, "f"));
        for (media_type, field) in OVERRIDDEN_BY {
            let key = if overridden == Some(field.into()) { "v" } else { media_type.id_key() };
            if let Some(place) = index.member(object, key)
                && let Some(id) = index.number(place).filter(|id| *id < 0.0)
            {
                places.insert(place, (media_type, id as i64));
            }
        }
    }
    places
}

/// A blob from the libraries, of whichever type.
pub fn read_any(bytes: &[u8]) -> Option<Content> {
    AssetType::ALL
        .iter()
        .find_map(|asset_type| Document::read(bytes, Format::Blob, asset_type.stored_as().2).ok())
        .map(Content::from_encoded)
}
