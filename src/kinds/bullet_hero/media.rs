//! The textures, audio files and fonts of a level or a collection.

use super::codec::Node;
use crate::level::{Resource, Source};

/// Numbered as in a credit record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MediaType {
    Texture = 2,
    Audio = 3,
    Font = 4,
}

impl MediaType {
    pub const ALL: [Self; 3] = [Self::Audio, Self::Texture, Self::Font];

    /// What it is called, its list's key, and the key of its id.
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::Texture => ["texture", "textures", "txid"],
            Self::Audio => ["audio", "audios", "auid"],
            Self::Font => ["font", "fonts", "fnid"],
        }
    }

    pub fn noun(self) -> &'static str {
        self.words()[0]
    }

    pub fn list(self) -> &'static str {
        self.words()[1]
    }

    pub fn id_key(self) -> &'static str {
        self.words()[2]
    }

    /// Of the files that the game loads.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Texture => &["png", "jpg", "jpeg"],
            Self::Audio => &["ogg", "mp3", "wav"],
            Self::Font => &["ttf", "otf", "ttc"],
        }
    }
}

pub type MediaId = (MediaType, i64);

#[derive(Clone, Copy)]
pub struct Media<'a> {
    pub media_type: MediaType,
    pub id: i64,
    pub node: Node<'a>,
    is_the_only_one: bool,
}

impl<'a> Media<'a> {
    /// `holder` is a level's resources, or a collection.
    pub fn all_in(holder: Node<'a>) -> Vec<Self> {
        let mut all = Vec::new();
        for media_type in MediaType::ALL {
            let list = holder.get(media_type.list());
            for node in list.items() {
                all.push(Self {
                    media_type,
                    id: node.get(media_type.id_key()).int().unwrap_or_default(),
                    node,
                    is_the_only_one: list.len() == 1,
                });
            }
        }
        all
    }

    pub fn name(&self) -> &'static str {
        match self.media_type {
            MediaType::Audio if self.is_the_only_one => "the song",
            MediaType::Audio => "a song or sound",
            MediaType::Texture => "a picture",
            MediaType::Font => "a font",
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = Source> + use<'a> {
        self.node.get("src").items().filter_map(super::content::source)
    }

    pub fn resource(&self) -> Resource {
        Resource {
            number: Some((self.media_type as i64, self.id)),
            ..Resource::new(self.name(), self.sources().collect())
        }
    }
}
