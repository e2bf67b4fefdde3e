//! Themes, effects, shapes and prefabs: what a level and the device's libraries both hold, by guid.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use uuid::Uuid;

use super::codec::{Document, Node, Root};
use super::content;
use crate::codec::json::{self, Token};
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
    fn of(asset_type: AssetType, node: Node) -> Self {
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
        let resources = content::as_game(level).map(|level| level.root().get("resources"));
        let of_type = |asset_type: AssetType| {
            resources
                .into_iter()
                .flat_map(move |all| all.get(asset_type.stored_as().0).items())
                .map(move |node| Self::of(asset_type, node))
        };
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

    /// The textures and fonts that it takes from whatever level it is in, such as "texture -2".
    pub fn level_media(&self) -> BTreeSet<String> {
        let uses = |(key, noun): (&'static str, &'static str)| {
            let digits = |at: usize| {
                self.json[at..]
                    .iter()
                    .take_while(|byte| byte.is_ascii_digit())
                    .map(|&byte| char::from(byte))
                    .collect::<String>()
            };
            memchr::memmem::find_iter(&self.json, key)
                .map(move |at| format!("{noun} -{}", digits(at + key.len())))
                .collect::<Vec<_>>()
        };
        [("\"txid\":-", "texture"), ("\"fnid\":-", "font")].into_iter().flat_map(uses).collect()
    }

    pub fn with_ids(&self, new: &HashMap<Uuid, Uuid>) -> Self {
        let mut copy = Self { id: new.get(&self.id).copied().unwrap_or(self.id), ..self.clone() };
        for (new, span) in self.guids().filter_map(|(old, span)| Some((new.get(&old)?, span))) {
            copy.json[span].copy_from_slice(new.to_string().as_bytes());
        }
        copy
    }

    /// A level's JSON with this added to its resources, and every other byte as it was.
    pub fn add_to(&self, mut level: Vec<u8>) -> Option<Vec<u8>> {
        let path = ["v", "resources", "v", self.asset_type.stored_as().0];
        for (depth, empty) in [(2, r#"{"g":1,"v":{}}"#), (4, "[]")] {
            if json::find(&level, &path[..depth]).is_none_or(|span| &level[span] == b"null") {
                level = json::splice(&level, &path[..depth], empty)?;
            }
        }
        let span = json::find(&level, &path)?;
        let list = &level[span.clone()];
        let items: Vec<_> =
            json::children(list).into_iter().map(|item| list[item.value].to_vec()).chain([self.json.clone()]).collect();
        Some([&level[..span.start], &json::list_like(list, &items), &level[span.end..]].concat())
    }
}

/// A blob from the libraries, of whichever type.
pub fn read_any(bytes: &[u8]) -> Option<Content> {
    AssetType::ALL
        .iter()
        .find_map(|asset_type| Document::read(bytes, Format::Blob, asset_type.stored_as().2).ok())
        .map(Content::from_encoded)
}

/// `collection.json` is not in the schema, so only its name is read, leniently.
pub fn collection_name(json: &[u8]) -> Option<String> {
    super::metadata::text_at(json, &["v", "name"]).or_else(|| {
        let span = json::find(json, &["v", "name"]).or_else(|| json::find(json, &["name"]))?;
        serde_json::from_slice(&json[span]).ok()
    })
}
