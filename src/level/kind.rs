//! A kind of level: a name, a layout, a codec, and the abilities that it has.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::abilities::{Publishes, RenamesParts};
use super::parts::{self, Parted, Scheme};
use super::scene::Scene;
use super::setting::Setting;
use super::{
    Card, CardEdit, Cards, Checks, ChecksAcross, Codec, Detail, Difference, Draws, Facts, Finding, FolderName, Freezes,
    Game, Ids, Layout, LevelId, MapForms, Mends, NO_PLACE, NeedsFiles, Parts, PutRight, Reading, Role, Salvages,
    Shares, Synced, Upgrades, pair,
};
use crate::base::platform::places::Home;
use crate::codec::archive::Form;
use crate::codec::json::loose::{self, Dialect};
use crate::codec::salvage::{self, Salvaged};
use crate::codec::{Content, Fault, Format};

pub struct Kind {
    /// As `--json` and `kind:` spell it.
    pub name: &'static str,
    pub layout: Layout,
    pub codec: &'static dyn Codec,
    /// A schema says what type each value has. Otherwise a value keeps the type that it has.
    pub has_schema: bool,
    /// What to know before writing its blob. `None`: it has no blob.
    pub blob_warning: Option<&'static str>,
    pub cloud: Option<Cloud>,
    /// Where its game keeps levels.
    pub homes: &'static [Home],
    pub cards: Option<&'static dyn Cards>,
    pub ids: Option<&'static dyn Ids>,
    pub parts: Option<&'static dyn Parts>,
    /// How its documents come apart, for diff, partial restore and merge.
    pub scheme: &'static dyn Scheme,
    pub checks: Option<&'static dyn Checks>,
    pub checks_across: Option<&'static dyn ChecksAcross>,
    pub needed_files: Option<&'static dyn NeedsFiles>,
    pub freezing: Option<&'static dyn Freezes>,
    pub sync: Option<&'static dyn Synced>,
    pub mending: Option<&'static dyn Mends>,
    pub salvaging: Option<&'static dyn Salvages>,
    pub upgrading: Option<&'static dyn Upgrades>,
    pub drawing: Option<&'static dyn Draws>,
    pub sharing: Option<&'static dyn Shares>,
    pub map_forms: Option<&'static dyn MapForms>,
    pub publishing: Option<&'static dyn Publishes>,
    pub renaming: Option<&'static dyn RenamesParts>,
    pub game: Option<&'static dyn Game>,
}

struct FieldByField;

impl Scheme for FieldByField {}

/// The game's cloud matches levels by id, and keeps the copy whose level file was written last.
pub struct Cloud {
    pub note_on_deleting: &'static str,
    pub note_on_new_id: &'static str,
}

impl Kind {
    /// With no abilities. That is enough to list, check, repair, back up and export a level.
    pub const fn new(name: &'static str, layout: Layout, codec: &'static dyn Codec) -> Self {
        Self {
            name,
            layout,
            codec,
            has_schema: false,
            blob_warning: None,
            cloud: None,
            homes: &[],
            cards: None,
            ids: None,
            parts: None,
            scheme: &FieldByField,
            checks: None,
            checks_across: None,
            needed_files: None,
            freezing: None,
            sync: None,
            mending: None,
            salvaging: None,
            upgrading: None,
            drawing: None,
            sharing: None,
            map_forms: None,
            publishing: None,
            renaming: None,
            game: None,
        }
    }

    pub fn read(&self, role: Role, format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        self.codec.read(role, format, bytes)
    }
}

/// What is asked of any kind, with the answer for one that lacks the ability.
impl Kind {
    pub fn card(&self, metadata: &Content) -> Card {
        self.cards.map(|cards| cards.card(metadata)).unwrap_or_default()
    }

    pub fn edit_card(&self, json: &[u8], edit: &CardEdit) -> Result<Vec<u8>, String> {
        self.cards.ok_or(NO_PLACE)?.edit_card(json, edit)
    }

    pub fn details(&self) -> &'static [Detail] {
        self.cards.map_or(&Detail::USUAL, Cards::details)
    }

    pub fn settings(&self, metadata: &Content, level: &Reading) -> Vec<Setting> {
        self.cards.map(|cards| cards.settings(metadata, level)).unwrap_or_default()
    }

    pub fn covers(&self) -> [&'static str; 2] {
        self.cards.map_or(pair::COVERS, Cards::covers)
    }

    pub fn id_in_unread(&self, metadata: &[u8]) -> Option<LevelId> {
        self.ids?.id_in_unread(metadata)
    }

    /// The id that a folder's name stands for.
    pub fn id_of_folder(&self, folder: &str) -> Option<LevelId> {
        match self.ids?.folder_name() {
            FolderName::MayBeTheId => LevelId::from_guid(LevelId::new(folder)?.guid()?),
            FolderName::StandsIn | FolderName::SaysNothing => None,
        }
    }

    /// Whether a level that declares no id is shown with its folder's name for one.
    pub fn goes_by_folder(&self) -> bool {
        self.ids.is_some_and(|ids| ids.folder_name() == FolderName::StandsIn)
    }

    pub fn fresh_id(&self, like: Option<&LevelId>, taken: &[&LevelId]) -> LevelId {
        self.ids.map_or_else(LevelId::random, |ids| ids.fresh_id(like, taken))
    }

    pub fn facts(&self, level: &Content) -> Facts {
        self.parts.map(|parts| parts.facts(level)).unwrap_or_default()
    }

    pub fn parted(&self, role: Role, content: &Arc<Content>) -> Parted {
        self.scheme.parted(role, content)
    }

    pub fn compare(&self, role: Role, old: &Arc<Content>, new: &Arc<Content>) -> Vec<Difference> {
        let sides = self.scheme.parted_together(role, &[old, new]);
        parts::between(self.scheme, &sides[0], &sides[1])
    }

    pub fn reads_loosely(&self) -> bool {
        self.layout.described().is_some_and(|described| described.dialect == Dialect::Loose)
    }

    /// Whether it knows what an empty level looks like. A description does not say.
    pub fn has_defaults(&self) -> bool {
        self.layout.described().is_none()
    }

    /// What a plan has to say before it rewrites a sound document.
    pub fn note_on_rewriting(&self) -> Option<&'static str> {
        self.layout.described()?.never_rewrite.as_deref()
    }

    pub fn frozen(&self, level: &Reading) -> Option<Finding> {
        self.freezing?.frozen(level)
    }

    pub fn scene(&self, level: &Reading, most_layers: usize) -> Option<Result<Scene, String>> {
        self.drawing?.scene(level, most_layers)
    }

    pub fn salvage(&self, role: Role, bytes: &[u8], snapshot: Option<&Content>) -> Option<Salvaged> {
        match self.salvaging {
            Some(own) => own.salvage(role, bytes, snapshot),
            None if self.reads_loosely() => {
                salvage::plain(&loose::strict(bytes), snapshot.map(Content::json).as_deref())
            }
            None => salvage::plain(bytes, snapshot.map(Content::json).as_deref()),
        }
    }

    pub fn can_be_exported_as(&self, form: Form) -> bool {
        match form {
            Form::File => self.layout.has_ending(),
            Form::Png => self.drawing.is_some(),
            Form::Gravewright => self.map_forms.is_some(),
            Form::FolderGpg => self.layout.can_be_encrypted(),
            _ => true,
        }
    }

    pub fn put_right(&self, level: &Content, how_far: PutRight) -> Option<(Vec<u8>, Vec<String>)> {
        self.upgrading?.put_right(level, how_far)
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
