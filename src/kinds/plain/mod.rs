//! Plain levels: a `level.json` and a `metadata.json` of any game's or tool's own design.

mod metadata;
mod scheme;

use std::borrow::Cow;

use crate::codec::json::{self, Token};
use crate::codec::{Content, Fault, Format, blob, plain, salvage};
use crate::level::{
    Card, CardEdit, Cards, Claim, Codec, Facts, FolderName, Ids, Kind, Layout, LevelId, Parts, Role, Seed, abilities,
};

pub static KIND: Kind = Kind {
    blob_warning: Some(
        "Only levelkeep reads this blob: your game will not. The way back: levelkeep convert LEVEL --to json",
    ),
    cards: Some(&Plain),
    ids: Some(&Plain),
    parts: Some(&Plain),
    scheme: &scheme::PlainScheme,
    ..Kind::new("plain", Layout::Pair, &Plain)
};

struct Plain;

impl Codec for Plain {
    fn claim(&self, bytes: &[u8]) -> Claim {
        let start = bytes.iter().take(1024).filter(|byte| byte.is_ascii_graphic()).copied().collect::<Vec<_>>();
        let tokens: Vec<_> = json::tokens(&start).take(2).map(|(token, span)| (token, &start[span])).collect();
        let begins_plainly = match tokens[..] {
            [(_, b"{"), (Token::Text, b"\"g\"" | b"\"v\"")] => json::well_formed(bytes).is_ok(),
            [(_, b"{"), (Token::Text | Token::Close(_), _)] | [(_, b"["), ..] => true,
            _ => bytes.starts_with(blob::PLAIN_MARK),
        };
        if begins_plainly { Claim::Likely } else { Claim::None }
    }

    fn read(&self, _role: Role, format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        plain::Document::read(&bytes, format).map(Content::Plain)
    }

    fn default_document(&self, role: Role, seed: &Seed) -> Vec<u8> {
        match role {
            Role::Level | Role::Data => b"{}".to_vec(),
            Role::Metadata => metadata::default(seed),
        }
    }
}

impl Cards for Plain {
    fn card(&self, metadata: &Content) -> Card {
        metadata::card(&metadata.json())
    }

    fn edit_card(&self, json: &[u8], edit: &CardEdit) -> Result<Vec<u8>, String> {
        metadata::edit(json, edit).ok_or_else(|| abilities::NO_PLACE.into())
    }
}

impl Ids for Plain {
    fn folder_name(&self) -> FolderName {
        FolderName::StandsIn
    }

    fn id_in_unread(&self, metadata: &[u8]) -> Option<LevelId> {
        let mended = json::mend::mend(metadata).map(|mended| mended.bytes);
        metadata::card(&mended.or_else(|| Some(salvage::plain(metadata, None)?.json))?).id
    }

    fn fresh_id(&self, like: Option<&LevelId>, taken: &[&LevelId]) -> LevelId {
        let number = |id: &LevelId| id.as_str().parse::<u64>().ok();
        // Where ids are numbers, the game that reads them may take nothing else.
        let next = like
            .and_then(number)
            .and_then(|own| taken.iter().filter_map(|id| number(id)).fold(own, u64::max).checked_add(1));
        next.and_then(|next| LevelId::new(&next.to_string())).unwrap_or_else(LevelId::random)
    }
}

impl Parts for Plain {
    fn facts(&self, level: &Content) -> Facts {
        let json = level.json();
        Facts { objects: scheme::count_objects(&json), seconds: None, is_empty: json.len() == 2, resources: None }
    }
}
