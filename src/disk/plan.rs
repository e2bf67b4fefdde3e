//! A plan: everything that a command or a key is about to do, ready to be shown and then run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::journal::Likeness;
use super::look::{self, Hash, Stamp};
use super::tree::{Item, Tree, TreeEntry};
use super::{Producer, Verb, changed_meanwhile, refusals};
use crate::base::clock::Time;
use crate::base::error::{Error, IoContext, Locked, Result, if_found};
use crate::base::{platform, text};

pub struct Plan {
    pub verb: Verb,
    /// Every path that the plan writes lies under this folder, which also holds its lock and journal.
    pub root: PathBuf,
    /// Otherwise a root that is not there is never made: it may be on a disk that was unplugged.
    pub creates_root: bool,
    pub changes: Vec<Change>,
}

impl Plan {
    pub fn has_work(&self) -> bool {
        self.changes.iter().any(Change::has_work)
    }

    /// Why a level needs a password, if one does.
    pub fn wants_password(&self) -> Option<&Locked> {
        self.changes.iter().find_map(|change| change.locked.as_ref())
    }

    /// Whether it replaces a file that no journal keeps.
    pub fn overwrites(&self) -> bool {
        let overwrites = |step: &Step| match &step.action {
            Action::Publish(publication) => publication.replaces.is_some() && !publication.path.is_dir(),
            _ => false,
        };
        self.changes.iter().flat_map(|change| &change.steps).any(overwrites)
    }
}

/// What happens to one level: one transaction.
pub struct Change {
    pub level: PathBuf,
    /// What its maker calls the level. A planner need only say so for one that is not in the library.
    pub name: Option<String>,
    pub summary: String,
    pub steps: Vec<Step>,
    /// What else the user should know before saying yes.
    pub notes: Vec<String>,
    /// Why the change cannot be made. It then has no steps.
    pub refusal: Option<String>,
    /// The files as the plan saw them. If one differs by the time of the commit, nothing happens.
    pub expects: Vec<Expectation>,
    pub undo: Undo,
    /// It was refused for want of a password.
    pub locked: Option<Locked>,
    /// It is one transaction with the change before it: both happen, or neither.
    pub is_joined: bool,
    /// The journal must keep nothing that this change replaces, and drop these entries.
    pub forgets: Option<Vec<String>>,
    /// Who the level is, for a change whose undo cannot tell that by its bytes.
    pub likeness: Option<Likeness>,
    /// What a copy will not hold.
    pub left_out: Vec<LeftOut>,
    /// Why the level that is copied does not load.
    pub damage: Option<String>,
    /// What the root's ledger learns once the change is made.
    pub remarks: Vec<Remark>,
    /// Files outside the root that the user may want to read before they are written.
    pub texts: Vec<(PathBuf, String)>,
}

/// Something that the user would expect in a copy, and that it lacks.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct LeftOut {
    pub file: String,
    pub reason: String,
}

/// Lines to add to a file, given the snapshots that the change has taken.
pub struct Remark {
    pub file: PathBuf,
    pub lines: RemarkLines,
}

type RemarkLines = Box<dyn Fn(&[PathBuf]) -> Vec<String> + Send + Sync>;

impl Change {
    pub fn new(level: &Path, summary: impl Into<String>) -> Self {
        Self {
            level: level.to_owned(),
            name: None,
            summary: summary.into(),
            steps: Vec::new(),
            notes: Vec::new(),
            refusal: None,
            expects: Vec::new(),
            undo: Undo::Possible,
            locked: None,
            is_joined: false,
            forgets: None,
            likeness: None,
            left_out: Vec::new(),
            damage: None,
            remarks: Vec::new(),
            texts: Vec::new(),
        }
    }

    pub fn refused(level: &Path, reason: &Error) -> Self {
        Self {
            refusal: Some(reason.to_string()),
            locked: if let Error::Locked(locked) = reason { Some(locked.clone()) } else { None },
            ..Self::new(level, "Nothing was changed")
        }
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: Some(text::clip(name.trim(), 60)).filter(|name| !name.is_empty()), ..self }
    }

    pub fn step(&mut self, says: impl Into<String>, action: Action) {
        self.steps.push(Step { says: says.into(), action });
    }

    pub fn has_work(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn task(
        &mut self,
        says: impl Into<String>,
        task: impl Fn(&super::Progress, &mut super::Outcome) -> Result<()> + Send + Sync + 'static,
    ) {
        self.step(says, Action::Task(Box::new(task)));
    }

    pub fn folder(&self) -> String {
        text::file_name(&self.level).into_owned()
    }
}

/// How a change appears in the journal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undo {
    Possible,
    /// Taking or pruning snapshots changes no level.
    NotNeeded,
    /// This change takes back the entry with that name.
    Of(String),
    /// It carries on the entry with that name: a later save of one sitting in an editor.
    With(String),
}

pub struct Step {
    pub says: String,
    pub action: Action,
}

pub enum Action {
    /// Creates or replaces a file. A link is written through, and stays a link.
    /// It gets the permissions of the file that it `succeeds`, by default the one at `path`.
    Write {
        path: PathBuf,
        producer: Producer,
        succeeds: Option<PathBuf>,
    },
    Remove(PathBuf),
    /// Never replaces anything.
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    RemoveIfEmpty(PathBuf),
    /// Creates a folder where there is none, or where an earlier step has shelved one.
    Place {
        path: PathBuf,
        items: Vec<Item>,
    },
    /// Adds a file or a folder to a ring, and rotates the ring once the whole change is safe.
    Autosave {
        dated: Dated,
        items: Vec<Item>,
        rotate: Rotate,
    },
    Backup {
        dated: Dated,
        items: Vec<Item>,
        manifest: Describe,
    },
    /// Turns a level's folder into a backup, by moving it where that is possible.
    /// What the tree leaves out moves into the folder that the next step places.
    Shelve {
        dated: Dated,
        tree: Tree,
        manifest: Describe,
    },
    /// Deletes a snapshot for good, with the files that belong to it.
    Discard(Vec<PathBuf>),
    /// Unpacks numbered files into a staging folder beside this path, for later steps' items to take.
    Spool {
        beside: PathBuf,
        feed: Feed,
    },
    /// Writes outside the root, with no lock and no journal. It is its change's only step.
    Publish(Publication),
    /// Work that is safe at any call by itself, such as adding a version. It is done outside the transaction: before
    /// it, or, if it comes after one of the transaction's steps, once that has succeeded.
    Task(Task),
    /// Only takes the lock, which first settles whatever a crash left behind.
    Settle,
    /// Does nothing but make the change's remarks.
    Remark,
}

/// It sets `applied` if it has changed something.
pub type Task = Box<dyn Fn(&super::Progress, &mut super::Outcome) -> Result<()> + Send + Sync>;

/// Hands each file's number and bytes to its argument.
pub type Feed = Box<dyn Fn(&mut dyn FnMut(usize, &mut dyn std::io::Read) -> Result<()>) -> Result<()> + Send + Sync>;

pub struct Publication {
    pub path: PathBuf,
    /// The file or the empty folder that the plan saw there. With none, nothing may be there.
    pub replaces: Option<Stamp>,
    pub size: u64,
    pub content: Published,
}

pub enum Published {
    /// A folder, or with only a top item one file.
    Items(Vec<Item>),
    /// Fills the new file, and then judges it by its path.
    File(Fill, Judge),
}

type Judge = Box<dyn Fn(&Path) -> Result<()> + Send + Sync>;
type Fill = Box<dyn Fn(&mut std::fs::File, &super::Progress) -> std::io::Result<()> + Send + Sync>;

/// A name that depends on the time and on its neighbours, and so is chosen under the lock.
pub struct Dated {
    pub folder: PathBuf,
    pub choose: Box<dyn Fn() -> Result<(OsString, Time)> + Send + Sync>,
}

/// Makes a backup's manifest from its hashed entries, and from whether its disk has hard links.
pub type Describe = Box<dyn Fn(&[TreeEntry], Option<bool>) -> Vec<u8> + Send + Sync>;
/// Says what a ring gives up, now that it holds the given new copy.
pub type Rotate = Box<dyn Fn(&Path) -> Result<Rotation> + Send + Sync>;

pub enum Rotation {
    Remove(Vec<PathBuf>),
    /// Nothing is removed, for this reason.
    Held(String),
}

pub enum Expectation {
    Absent(PathBuf),
    Bytes(PathBuf, Hash),
    /// For a file that the plan has not read.
    Stamp(PathBuf, Stamp),
    Tree(Tree),
    /// The folder is on the disk whose topmost folder is `top`.
    Disk {
        folder: PathBuf,
        top: PathBuf,
    },
}

impl Expectation {
    /// The file has this `hash`, or with none is not there.
    pub fn file(path: &Path, hash: Option<Hash>) -> Self {
        match hash {
            Some(hash) => Self::Bytes(path.to_owned(), hash),
            None => Self::Absent(path.to_owned()),
        }
    }

    pub(super) fn confirm(&self) -> Result<()> {
        let (path, holds) = match self {
            Self::Absent(path) => (path, !look::is_taken(path).doing("read", path)?),
            Self::Bytes(path, hash) => (path, if_found(Hash::of_file(path)).doing("read", path)? == Some(*hash)),
            Self::Stamp(path, stamp) => {
                (path, if_found(path.metadata()).doing("read", path)?.is_some_and(|file| Stamp::of(&file) == *stamp))
            }
            Self::Tree(tree) => (&tree.top, tree.is_current()?),
            Self::Disk { folder, top } => {
                let is_there = platform::top_of_disk(folder).is_ok_and(|now| now == *top);
                return if is_there { Ok(()) } else { Err(refusals::root_is_gone(folder)) };
            }
        };
        if holds { Ok(()) } else { Err(changed_meanwhile(path)) }
    }
}
