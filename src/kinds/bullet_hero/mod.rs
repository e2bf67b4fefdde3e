//! Levels of the game Bullet Hero.

pub mod assets;
pub mod codec;
pub mod collection;
mod content;
mod counters;
mod credits;
mod graph;
mod inspection;
mod level;
mod licences;
mod links;
pub mod media;
mod metadata;
mod notes;
mod objects;
mod prints;
mod publishing;
mod relink;
mod rules;
mod scheme;
mod stats;
mod tally;
mod weight;
mod wrappers;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::clock::Time;
use crate::base::platform::places::{Home, System};
use crate::base::{error, platform};
use crate::codec::salvage::Salvaged;
use crate::codec::{Content, Fault, Format, blob};
use crate::level::{
    Audience, Card, CardEdit, Cards, Checks, Claim, Cloud, Codec, Correction, Facts, Finding, FolderName, Game, Ids,
    Inspection, Kind, Layout, LevelId, OtherFolder, Parts, Publishes, Reading, Role, Salvages, Seed, Setting, Shares,
};
use content::{as_game, root_of};

pub static KIND: Kind = Kind {
    has_schema: true,
    blob_warning: Some(
        "levelkeep's blobs have not been tried against the game; the old file is kept, and undo brings it back.",
    ),
    cloud: Some(Cloud {
        note_on_deleting: "With Steam Cloud on, the deletion spreads to every device.",
        note_on_new_id: "Published with a new id, it is a second Workshop item.",
    }),
    homes: &[Home { system: System::Windows, path: "~/AppData/LocalLow/vertoker/Bullet Hero" }],
    cards: Some(&BulletHero),
    ids: Some(&BulletHero),
    parts: Some(&BulletHero),
    scheme: &scheme::GameScheme,
    checks: Some(&BulletHero),
    salvaging: Some(&BulletHero),
    sharing: Some(&BulletHero),
    publishing: Some(&BulletHero),
    game: Some(&BulletHero),
    ..Kind::new("bullet-hero", Layout::Pair, &BulletHero)
};

/// The device's themes, effects, shapes, prefabs and collections.
pub static LIBRARIES: OtherFolder = OtherFolder { name: "resources", what: "the libraries" };

struct BulletHero;

impl Codec for BulletHero {
    fn claim(&self, bytes: &[u8]) -> Claim {
        if codec::is_game_document(bytes) {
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
        if bytes.starts_with(blob::PLAIN_MARK) {
            return Err(Fault::NotUnderstood(
                "it is levelkeep's plain blob (byte 0), which the game cannot read".into(),
            ));
        }
        codec::Document::read(&bytes, format, root_of(role)).map(Content::from_encoded)
    }

    fn default_document(&self, role: Role, seed: &Seed) -> Vec<u8> {
        let sparse = match role {
            Role::Level | Role::Data => level::EMPTY.to_owned(),
            Role::Metadata => metadata::default(seed),
        };
        // Reading it fills in every default, so that the file is as complete as one of the game's.
        codec::Document::read(sparse.as_bytes(), Format::Json, root_of(role))
            .expect("a default document reads")
            .root()
            .json()
    }
}

impl Cards for BulletHero {
    fn card(&self, metadata: &Content) -> Card {
        as_game(metadata).map(metadata::card).unwrap_or_default()
    }

    fn edit_card(&self, json: &[u8], edit: &CardEdit) -> Result<Vec<u8>, String> {
        let edited = match edit {
            CardEdit::Set { setting, sha256 } => credits::set(json, setting, sha256.as_deref()),
            CardEdit::ForgetCoverCredits => credits::without_cover_record(json),
            _ => return metadata::edit(json, edit),
        };
        edited.ok_or_else(|| crate::level::NO_PLACE.into())
    }

    fn settings(&self, metadata: &Content, level: &Reading) -> Vec<Setting> {
        as_game(metadata).map(|metadata| credits::settings(metadata, level)).unwrap_or_default()
    }
}

impl Ids for BulletHero {
    fn folder_name(&self) -> FolderName {
        FolderName::MayBeTheId
    }

    fn id_in_unread(&self, metadata: &[u8]) -> Option<LevelId> {
        LevelId::from_guid(codec::id_in_unread_metadata(metadata)?)
    }
}

impl Parts for BulletHero {
    fn facts(&self, level: &Content) -> Facts {
        as_game(level).map(level::facts).unwrap_or_default()
    }
}

impl Checks for BulletHero {
    fn inspect(&self, level: &Reading) -> Inspection {
        inspection::inspect(level)
    }

    fn correction(&self, level: &Content) -> Option<Correction> {
        counters::correction(as_game(level)?.root())
    }
}

impl Publishes for BulletHero {
    fn hindrances(&self, level: &Reading, audience: Audience, now: Time) -> Vec<Finding> {
        publishing::hindrances(level, audience, now)
    }
}

impl Salvages for BulletHero {
    fn salvage(&self, role: Role, bytes: &[u8], snapshot: Option<&Content>) -> Option<Salvaged> {
        codec::salvage::salvage(bytes, root_of(role), snapshot.and_then(as_game))
    }
}

impl Shares for BulletHero {
    fn relink(&self, json: &[u8], files: &HashMap<String, String>) -> Vec<u8> {
        relink::relinked(json, files)
    }

    fn repoint(&self, json: &[u8], files: &HashMap<String, String>) -> Vec<u8> {
        relink::repointed(json, files)
    }

    fn notes_folder(&self) -> &'static str {
        "ai"
    }

    fn shared_notes(&self, folder: &Path) -> error::Result<Vec<PathBuf>> {
        notes::shared(folder)
    }

    fn longest_tar_name(&self) -> usize {
        100
    }
}

impl Game for BulletHero {
    fn data_folders(&self) -> Vec<PathBuf> {
        platform::unity_data_folders("vertoker", "Bullet Hero")
    }

    fn other_folders(&self) -> &'static [OtherFolder] {
        std::slice::from_ref(&LIBRARIES)
    }

    fn read_other_document(&self, bytes: &[u8]) -> Option<Content> {
        assets::read_any(bytes)
    }

    fn remembered_levels(&self, root: &Path) -> Vec<(LevelId, String)> {
        stats::levels_in(root)
    }
}
