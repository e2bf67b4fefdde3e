//! What a kind tells the rest of the program about a level.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Component, Path, PathBuf};

use uuid::Uuid;

/// The key to a level's autosaves. Two spellings of one guid are the same id.
#[derive(Clone, Debug)]
pub struct LevelId {
    spelled: String,
    guid: Option<Uuid>,
}

impl LevelId {
    /// `None` for no text, and for the guid of all zeros.
    pub fn new(spelled: &str) -> Option<Self> {
        let guid = Uuid::try_parse(spelled).ok();
        (!spelled.is_empty() && guid != Some(Uuid::nil())).then(|| Self { spelled: spelled.to_owned(), guid })
    }

    pub fn from_guid(guid: Uuid) -> Option<Self> {
        (!guid.is_nil()).then(|| Self { spelled: guid.to_string(), guid: Some(guid) })
    }

    pub fn random() -> Self {
        let guid = Uuid::new_v4();
        Self { spelled: guid.to_string(), guid: Some(guid) }
    }

    pub fn as_str(&self) -> &str {
        &self.spelled
    }

    pub fn guid(&self) -> Option<Uuid> {
        self.guid
    }

    fn identity(&self) -> Result<Uuid, &str> {
        self.guid.ok_or(&self.spelled)
    }
}

impl PartialEq for LevelId {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for LevelId {}

impl Hash for LevelId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Display for LevelId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.spelled)
    }
}

/// What the metadata says.
#[derive(Clone, Debug, Default)]
pub struct Card {
    pub id: Option<LevelId>,
    pub name: String,
    pub description: String,
    pub authors: Vec<String>,
    pub tags: Vec<String>,
    pub version: Option<String>,
    pub seconds: Option<f64>,
    pub difficulty: Option<Difficulty>,
    pub cover: Option<Source>,
    /// The cover was chosen, so it is a fault if it is not there.
    pub needs_cover: bool,
    /// Where a mod comes in the load order.
    pub order: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difficulty {
    pub rank: i64,
    pub name: &'static str,
}

/// One change to the metadata.
#[derive(Clone, Debug, PartialEq)]
pub enum CardEdit {
    Id(LevelId),
    Name(String),
    Description(String),
    Version(String),
    /// With `respells`, one whose name is corrected keeps the other fields of the entry.
    Authors {
        names: Vec<String>,
        respells: bool,
    },
    Tags(Vec<String>),
    /// A file in the level's folder.
    Cover(String),
    Order(i64),
    /// Removes what ties a project to the one that someone published.
    Disown,
}

/// A line of the details form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Name,
    Description,
    Authors,
    Tags,
    Version,
    Cover,
    Order,
}

/// What a close look at the level file shows.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// Each cause names its object or place. With no file, a fault is the level file's.
    pub faults: Vec<super::Finding>,
    /// What it holds, a line for each sort of thing.
    pub summary: Vec<String>,
    /// Whether Gravewright's importer takes it, and its findings.
    pub importer: Option<(String, Vec<super::Finding>)>,
    pub activity: Option<Activity>,
    /// The lists that a mod names, each with the finding for when no mod has it.
    pub named_lists: Vec<(String, super::Finding)>,
}

/// How busy a level is over its length.
#[derive(Clone, Debug)]
pub struct Activity {
    /// For each equal stretch of time, how many objects are alive in it.
    pub alive: Vec<u32>,
    /// The stretches that have a checkpoint.
    pub checkpoints: Vec<usize>,
}

/// What the level file says.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub objects: usize,
    pub seconds: Option<f64>,
    /// Nothing in it but defaults.
    pub is_empty: bool,
    /// `None` where the kind cannot know what a level uses.
    pub resources: Option<Vec<Resource>>,
}

/// A file that a level uses. One of its sources is enough.
#[derive(Clone, Debug)]
pub struct Resource {
    /// Such as "audio -1".
    pub name: String,
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Relative to the level's folder, and never leading out of it.
    Inside(PathBuf),
    /// An absolute path, or a relative one that leaves the folder.
    Outside(String),
    Url(String),
    /// It comes with the game.
    Shipped,
    /// Of a sort that we do not know, so it may mean this file in the level's folder.
    Unclear(String),
}

impl Source {
    /// A path from a document, with either kind of slash.
    pub fn relative(uri: &str) -> Self {
        let path: PathBuf = uri.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        if stays_inside && !uri.starts_with(['/', '\\']) && path != Path::new("") {
            Self::Inside(path)
        } else {
            Self::Outside(uri.to_owned())
        }
    }

    pub fn inside(&self) -> Option<&Path> {
        if let Self::Inside(path) = self { Some(path) } else { None }
    }
}

/// A piece of a document that can be added, removed or changed.
#[derive(Clone, Debug)]
pub struct Part {
    /// What sort of thing it is, in the singular: "object", "setting".
    pub group: &'static str,
    /// Tells it from the others of its group: an id, or a path.
    pub key: String,
    /// A thing's name, or a setting's value.
    pub shown: String,
    /// A fingerprint for each member of a thing; a setting has one, with no name.
    pub members: Vec<(std::borrow::Cow<'static, str>, u64)>,
}

impl Part {
    pub const OBJECT: &str = "object";

    pub fn is_setting(&self) -> bool {
        matches!(&self.members[..], [(name, _)] if name.is_empty())
    }
}
