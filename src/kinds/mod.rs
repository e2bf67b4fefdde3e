//! What each kind of level is made of and means. A new kind is one folder here and a line in `KINDS`.

mod brasa;
mod bullet_hero;
mod card;
pub mod conflict;
mod difference;
mod document;
mod faults;
mod finding;
mod lists;
pub mod next_run;
pub mod pair;
mod plain;
pub mod project;
mod reading;
pub mod scene;
pub mod single;
mod tile_map;
pub mod uvtt;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

pub use bullet_hero::{assets, stats};
pub use card::{Activity, Card, CardEdit, Detail, Difficulty, Facts, Inspection, LevelId, Part, Resource, Source};
pub use difference::{Difference, How};
pub use document::{Document, DocumentFile, Key, Role, Site, State};
pub use finding::{Code, Finding, Remedy, Severity, Status, place_of};
pub use reading::{Depth, Reading, kind_of_bytes, read_file};

use crate::codec::json;
use crate::codec::json::mend::Mended;
use crate::codec::json::mend::encoding::{self, Encoding};
use crate::codec::salvage::Salvaged;
use crate::codec::{Content, Fault, Format};

/// When nothing tells a level's kind, it is the first.
pub static KINDS: [&dyn Kind; 6] =
    [&bullet_hero::BulletHero, &plain::Plain, &tile_map::TileMap, &uvtt::Uvtt, &brasa::Brasa, &next_run::NextRun];

/// How strongly some bytes, whole or damaged, point to a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    None,
    Faint,
    Likely,
    Certain,
}

/// A kind never writes. The defaults suit a level that is one JSON file, or a project of many.
pub trait Kind: Sync {
    /// As `--json` and `kind:` spell it.
    fn name(&self) -> &'static str;

    /// For a kind whose level is one file, that file's endings, the usual one first.
    fn endings(&self) -> &'static [&'static str] {
        &[]
    }

    fn is_one_file(&self) -> bool {
        !self.endings().is_empty()
    }

    /// For a kind whose level is a folder of many documents.
    fn project(&self) -> Option<&'static project::Layout> {
        None
    }

    fn is_project(&self) -> bool {
        self.project().is_some()
    }

    /// A folder with a level file and a metadata file.
    fn is_pair(&self) -> bool {
        !self.is_one_file() && !self.is_project()
    }

    /// The names of a PNG cover and of a JPEG one.
    fn covers(&self) -> [&'static str; 2] {
        pair::COVERS
    }

    /// What its metadata has a place for.
    fn details(&self) -> &'static [Detail] {
        use Detail::*;
        &[Name, Description, Authors, Tags, Version, Cover]
    }

    /// The documents that a level of this kind has at `site`, present or missing.
    fn documents(&self, site: &Site) -> Vec<Document> {
        self.project().map_or_else(|| single::documents(site), |layout| layout.list(site).0)
    }

    /// For a single file, `bytes` may be only its start.
    fn claim(&self, _bytes: &[u8]) -> Claim {
        Claim::None
    }

    /// Takes the bytes where the caller can spare them, since a map keeps its own.
    fn read(&self, role: Role, _format: Format, bytes: Cow<[u8]>) -> Result<Content, Fault> {
        project::read(role, bytes)
    }

    fn card(&self, _metadata: &Content, _folder: &str) -> Card {
        Card::default()
    }

    /// The id in metadata that does not read whole.
    fn id_in_unread(&self, _metadata: &[u8]) -> Option<LevelId> {
        None
    }

    /// The id that a folder's name stands for, where the game names folders after ids.
    fn id_of_folder(&self, _folder: &str) -> Option<LevelId> {
        None
    }

    /// Whether a level that declares no id is shown with its folder's name for one.
    fn goes_by_folder(&self) -> bool {
        false
    }

    /// An id of the same sort as `like`, and not among `taken`.
    fn fresh_id(&self, _like: Option<&LevelId>, _taken: &[&LevelId]) -> LevelId {
        LevelId::random()
    }

    /// Whether its game overwrites a folder of this name with this metadata, which may be damaged.
    fn is_synced(&self, _metadata: &[u8], _folder: &str) -> bool {
        false
    }

    /// Why none of the level's files may be rewritten, however sound they are.
    fn frozen(&self, _level: &Reading) -> Option<Finding> {
        None
    }

    fn facts(&self, _level: &Content) -> Facts {
        Facts::default()
    }

    /// Files that must be there, in a level that may use others too.
    fn needs(&self, _level: &Reading) -> Vec<Resource> {
        Vec::new()
    }

    fn inspect(&self, _level: &Reading) -> Inspection {
        Inspection::default()
    }

    fn has_scene(&self) -> bool {
        self.is_one_file()
    }

    /// What the viewer draws, if this kind has that; or why it cannot be drawn.
    fn scene(&self, _level: &Reading, _most_layers: usize) -> Option<Result<scene::Scene, String>> {
        None
    }

    /// The document as named parts, for telling what differs between two.
    fn outline(&self, _role: Role, _content: &Content) -> Vec<Part> {
        Vec::new()
    }

    fn compare(&self, role: Role, old: &Content, new: &Content) -> Vec<Difference> {
        match (self.project(), old.index().zip(new.index())) {
            (Some(_), Some((old, new))) => project::fields::between(old, new),
            _ => difference::between(&self.outline(role, old), &self.outline(role, new)),
        }
    }

    /// An empty level, or default metadata, as JSON.
    fn default_document(&self, role: Role, seed: &Seed) -> Vec<u8>;

    /// The data files that a new project cannot do without.
    fn first_files(&self) -> &'static [&'static str] {
        &[]
    }

    /// The metadata's JSON with `edit` made and every other byte as it was. Otherwise why not.
    fn edit_card(&self, _json: &[u8], _edit: &CardEdit) -> Result<Vec<u8>, String> {
        Err(NO_PLACE.into())
    }

    /// A document's JSON in which each of these outside paths is instead that file in the level's folder.
    fn relink(&self, json: &[u8], _files: &std::collections::HashMap<String, String>) -> Vec<u8> {
        json.to_vec()
    }

    /// Whether a schema says what type each value has. Otherwise a value keeps the type that it has.
    fn has_schema(&self) -> bool {
        false
    }

    /// What only this kind can mend in well-formed JSON: the new text, and the fix.
    fn mend(&self, _json: &[u8]) -> Option<(Vec<u8>, String)> {
        None
    }

    /// Whether this kind's schema rules out any other reading of a mended document.
    fn vouches_for(&self, _mended: &Content) -> bool {
        false
    }

    fn salvage(&self, _role: Role, bytes: &[u8], snapshot: Option<&Content>) -> Option<Salvaged> {
        crate::codec::salvage::plain(bytes, snapshot.map(Content::json).as_deref())
    }

    /// A sound level's text with what `how_far` allows put right, and a sentence for each thing.
    fn put_right(&self, _level: &Content, _how_far: PutRight) -> Option<(Vec<u8>, Vec<String>)> {
        None
    }

    /// What to know before writing this kind's blob. `None`: it has no blob.
    fn blob_warning(&self) -> Option<&'static str> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PutRight {
    Faults,
    /// An old form is no fault, so it is upgraded only when asked for.
    Form,
    Both,
}

impl std::fmt::Debug for dyn Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

pub fn named(name: &str) -> Option<&'static dyn Kind> {
    KINDS.into_iter().find(|kind| kind.name() == name)
}

pub fn is_bullet_hero(kind: &dyn Kind) -> bool {
    kind.name() == bullet_hero::BulletHero.name()
}

const NO_PLACE: &str = "it has no place for that field";

/// What a default document is made from.
pub struct Seed<'a> {
    /// The level's, or for a data file its own.
    pub name: &'a str,
    pub id: &'a LevelId,
    /// Whether `id` was found, rather than made up.
    pub id_is_known: bool,
    pub site: &'a Site,
    /// The metadata of other levels of the kind.
    pub neighbours: &'a [Arc<Content>],
}

/// The damaged document put right, if that loses and guesses nothing. Text that is not UTF-8 needs its `encoding`.
pub fn mend(
    kind: &dyn Kind,
    role: Role,
    bytes: &[u8],
    encoding: Option<&'static Encoding>,
) -> Option<(Mended, Content)> {
    let format = Format::of(bytes).unwrap_or(Format::Json);
    let mended = match format {
        Format::Blob => crate::codec::mend_blob(bytes)?,
        Format::Json => {
            let mut mended = match encoding {
                Some(encoding) => encoding::mend_as(bytes, encoding)?.0,
                None => {
                    json::mend::mend(bytes).unwrap_or_else(|| Mended { bytes: bytes.to_vec(), ..Mended::default() })
                }
            };
            if let Some((bytes, fix)) = json::well_formed(&mended.bytes).ok().and_then(|_| kind.mend(&mended.bytes)) {
                mended.bytes = bytes;
                mended.fixes.push(fix);
            }
            Some(mended).filter(|mended| !mended.fixes.is_empty())?
        }
    };
    let content = kind.read(role, format, mended.bytes[..].into()).ok()?;
    (!mended.needs_vouching || kind.vouches_for(&content)).then_some((mended, content))
}

/// Files that a system or an unzipper leaves behind, and that nobody misses.
const CLUTTER: [&str; 4] = ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"];

pub fn is_clutter(path: &Path) -> bool {
    path.file_name().is_some_and(|own| CLUTTER.iter().any(|name| own == *name))
}

/// `name.bak`, `name.bak.2` and so on.
pub fn is_bak(name: &str) -> bool {
    name.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('.').ends_with(".bak")
}
