//! What a kind can do, as one small trait for each ability. None of them writes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::scene::Scene;
use super::setting::Setting;
use super::{Card, CardEdit, Detail, Facts, Finding, Inspection, LevelId, Reading, Resource, Role, Site, pair};
use crate::base::clock::Time;
use crate::base::error;
use crate::codec::salvage::Salvaged;
use crate::codec::{Content, Fault, Format};

/// Every kind has this one.
pub trait Codec: Sync {
    /// Takes the bytes where the caller can spare them, since a map keeps its own.
    fn read(&self, role: Role, format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault>;

    /// `bytes` may be damaged, or only a file's start. A project is told by its files' names instead.
    fn claim(&self, _bytes: &[u8]) -> Claim {
        Claim::None
    }

    /// An empty level, or default metadata, as JSON.
    fn default_document(&self, role: Role, seed: &Seed) -> Vec<u8>;
}

/// How strongly some bytes point to a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    None,
    Faint,
    Likely,
    Certain,
}

/// What a default document is made from.
pub struct Seed<'a> {
    /// The level's, or for a data file its own.
    pub name: &'a str,
    pub id: &'a LevelId,
    /// Whether `id` was found, rather than made up.
    pub id_is_known: bool,
    pub site: &'a Site,
    /// What is left of the level, if anything is.
    pub remains: Option<&'a Reading>,
    /// The metadata of other levels of the kind.
    pub neighbours: &'a [Arc<Content>],
}

/// Its metadata gives a level its name and other details.
pub trait Cards: Sync {
    fn card(&self, metadata: &Content) -> Card;

    /// The metadata's JSON with `edit` made and every other byte as it was. Otherwise why not.
    fn edit_card(&self, json: &[u8], edit: &CardEdit) -> Result<Vec<u8>, String>;

    /// What the metadata has a place for.
    fn details(&self) -> &'static [Detail] {
        &Detail::USUAL
    }

    /// What the form has below those. The documents of `level` may have been let go.
    fn settings(&self, _metadata: &Content, _level: &Reading) -> Vec<Setting> {
        Vec::new()
    }

    /// The names of a PNG cover and of a JPEG one.
    fn covers(&self) -> [&'static str; 2] {
        pair::COVERS
    }
}

pub const NO_PLACE: &str = "it has no place for that field";

/// Its metadata can declare an id.
pub trait Ids: Sync {
    /// The id in metadata that does not read whole.
    fn id_in_unread(&self, metadata: &[u8]) -> Option<LevelId>;

    fn folder_name(&self) -> FolderName;

    /// An id of the same sort as `like`, and not among `taken`.
    fn fresh_id(&self, _like: Option<&LevelId>, _taken: &[&LevelId]) -> LevelId {
        LevelId::random()
    }
}

/// What a folder's name says of a level's id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FolderName {
    /// The game names folders after ids, so one that is a guid is the id.
    MayBeTheId,
    /// Nothing. It is only shown where a level declares none.
    StandsIn,
    SaysNothing,
}

/// It knows what its level file holds.
pub trait Parts: Sync {
    fn facts(&self, level: &Content) -> Facts;
}

/// It finds faults in a level that loads.
pub trait Checks: Sync {
    fn inspect(&self, level: &Reading) -> Inspection;

    /// For the faults in a level file that have one plainly right fix.
    fn correction(&self, _level: &Content) -> Option<Correction> {
        None
    }
}

pub struct Correction {
    /// A sentence for each thing.
    pub done: Vec<String>,
    /// Of the level's JSON, with every other byte left as it is.
    pub edit: Box<dyn FnOnce(Vec<u8>) -> Option<Vec<u8>>>,
}

/// Its game has rules for what may be published.
pub trait Publishes: Sync {
    fn hindrances(&self, level: &Reading, audience: Audience, now: Time) -> Vec<Finding>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    Workshop,
    Standard,
    Strict,
}

impl Audience {
    pub const ALL: [Self; 3] = [Self::Workshop, Self::Standard, Self::Strict];

    /// As `--for` spells it.
    pub fn name(self) -> &'static str {
        ["workshop", "standard", "strict"][self as usize]
    }
}

impl std::fmt::Display for Audience {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(["the Workshop", "standard publishing", "strict publishing"][*self as usize])
    }
}

/// Its projects have parts that go by name.
pub trait RenamesParts: Sync {
    /// Each as `TYPE:NAME`.
    fn parts(&self, project: &Reading) -> Vec<String>;

    /// Otherwise why it cannot be done.
    fn renaming(&self, project: &Reading, part: &str, new_name: &str) -> Result<PartRenaming, String>;
}

/// Its paths are relative to the project.
#[derive(Default)]
pub struct PartRenaming {
    pub summary: String,
    pub moves: Vec<(PathBuf, PathBuf)>,
    /// The new text of each document that changes, by its old path.
    pub texts: Vec<(PathBuf, Vec<u8>)>,
    pub notes: Vec<String>,
}

/// Its levels bear on each other, as mods do.
pub trait ChecksAcross: Sync {
    /// The findings of each of a root's levels of this kind, in their order.
    fn findings_across(&self, levels: &[Peer]) -> Vec<Vec<Finding>>;
}

/// One level among those of its kind.
#[derive(Clone, Copy)]
pub struct Peer<'a> {
    pub path: &'a Path,
    pub reading: &'a Reading,
}

/// It knows some files that must be there, in a level that may use others too.
pub trait NeedsFiles: Sync {
    fn needs(&self, level: &Reading) -> Vec<Resource>;

    /// Those that one document names by itself.
    fn named_in(&self, _document: &Content) -> Vec<Resource> {
        Vec::new()
    }
}

/// It has versions whose files are never rewritten, however sound they are.
pub trait Freezes: Sync {
    fn frozen(&self, level: &Reading) -> Option<Finding>;
}

/// Its game overwrites some levels at each start.
pub trait Synced: Sync {
    /// `metadata` may be damaged.
    fn is_synced(&self, metadata: &[u8], folder: &str) -> bool;
}

/// It can mend more than JSON's syntax.
pub trait Mends: Sync {
    /// For well-formed JSON that does not load: the new text, and the fix.
    fn mend(&self, json: &[u8]) -> Option<(Vec<u8>, String)>;
}

/// It rescues more of a damaged document than can be had from any JSON.
pub trait Salvages: Sync {
    fn salvage(&self, role: Role, bytes: &[u8], snapshot: Option<&Content>) -> Option<Salvaged>;
}

/// It can improve a level that loads.
pub trait Upgrades: Sync {
    /// The level's text with what `how_far` allows put right, and a sentence for each thing.
    fn put_right(&self, level: &Content, how_far: PutRight) -> Option<(Vec<u8>, Vec<String>)>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PutRight {
    Faults,
    /// An old form is no fault, so it is upgraded only when asked for.
    Form,
    Both,
}

/// It can be looked at.
pub trait Draws: Sync {
    /// `None` for a level that does not load; else the scene, or why it cannot be drawn.
    fn scene(&self, level: &Reading, most_layers: usize) -> Option<Result<Scene, String>>;
}

/// Its game has rules for what it imports.
pub trait Shares: Sync {
    /// A document's JSON in which each of these outside paths is instead that file in the level's folder.
    fn relink(&self, json: &[u8], files: &HashMap<String, String>) -> Vec<u8>;

    /// Like [`Shares::relink`], but every other path stays.
    fn repoint(&self, json: &[u8], files: &HashMap<String, String>) -> Vec<u8>;

    /// A folder in a level that holds the author's notes, and so no unused files.
    fn notes_folder(&self) -> &'static str;

    /// The files in that folder which go along in a clear export.
    fn shared_notes(&self, folder: &Path) -> error::Result<Vec<PathBuf>>;

    /// In bytes.
    fn longest_tar_name(&self) -> usize;
}

/// It is a map for virtual tabletops.
pub trait MapForms: Sync {
    /// A map with no walls. `picture` must measure `cells` times `pixels_per_cell`.
    fn map_of_picture(&self, picture: &[u8], cells: [u32; 2], pixels_per_cell: u32) -> Vec<u8>;

    /// A copy that the importer takes, with a sentence for each change. Otherwise why there is none.
    fn copy_for_importer(&self, map: &Content) -> Result<(Vec<u8>, Vec<String>), String>;

    /// The map's text with none of these, and every other byte as it was.
    fn without(&self, map: &Content, parts: &[MapPart]) -> Option<Vec<u8>>;

    /// Its own picture as a PNG, pixel for pixel. Otherwise why there is none.
    fn own_picture(&self, map: &Content) -> Result<Vec<u8>, String>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum MapPart {
    Walls,
    Doors,
    Lights,
}

impl MapPart {
    pub const ALL: [Self; 3] = [Self::Walls, Self::Doors, Self::Lights];

    pub fn name(self) -> &'static str {
        ["walls", "doors", "lights"][self as usize]
    }
}

/// Its game has a folder of its own, with more in it than levels.
pub trait Game: Sync {
    /// Where that may be on this system, most likely first.
    fn data_folders(&self) -> Vec<PathBuf>;

    fn other_folders(&self) -> &'static [OtherFolder];

    /// A blob from one of those folders.
    fn read_other_document(&self, bytes: &[u8]) -> Option<Content>;

    /// The id and the name of each level that the game's own records in `root` know of.
    fn remembered_levels(&self, root: &Path) -> Vec<(LevelId, String)>;
}

/// A folder beside a root's levels, which is backed up and restored with them.
#[derive(Debug)]
pub struct OtherFolder {
    pub name: &'static str,
    /// As a message calls it: "the libraries".
    pub what: &'static str,
}
