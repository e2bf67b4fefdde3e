//! What a kind tells the rest of the program about a level.

use super::setting::Setting;
use super::{Finding, LevelId, Resource, Source};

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
    /// The setting has its new value.
    Set {
        setting: Box<Setting>,
        sha256: Option<String>,
    },
    /// They are for the picture that the cover was.
    ForgetCoverCredits,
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

impl Detail {
    pub const USUAL: [Self; 6] = [Self::Name, Self::Description, Self::Authors, Self::Tags, Self::Version, Self::Cover];
}

/// What a close look at the level file shows.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// Each cause names its object or place. With no file, a fault is the level file's.
    pub faults: Vec<Finding>,
    /// What it holds, a line for each sort of thing.
    pub summary: Vec<String>,
    /// Whether Gravewright's importer takes it, and its findings.
    pub importer: Option<(String, Vec<Finding>)>,
    pub activity: Option<Activity>,
    /// The most shapes alive at once.
    pub peak_shapes: Option<u64>,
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
