//! `.levelkeep/ledger.jsonl`: what snapshots cannot say of themselves, one event a line.
//!
//! The ring is the game's folder too, so nothing of ours goes beside an autosave. Lines are only ever added, and one
//! that does not read is passed over.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Owner, backup_folders};
use crate::base::clock::Time;
use crate::base::names;
use crate::disk::{Effect, Remark, STATE_FOLDER, Verb, journal, look};
use crate::level::LevelId;

const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 64 << 20;

/// A `level` is an [`Owner::key`], and a snapshot goes by its id.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// Backups on other disks carry this to say which root they are from.
    Root {
        id: String,
    },
    /// Backups went to this folder, on the disk whose topmost folder was `disk`.
    Destination {
        folder: String,
        disk: String,
    },
    /// This autosave was made while two levels shared the ring.
    Shared {
        level: String,
        snapshot: String,
    },
    /// This autosave or version holds what an undo took back.
    Undone {
        level: String,
        snapshot: String,
    },
    /// The level is meant to be as small as it was then.
    Accepted {
        level: String,
        time: Time,
    },
    /// The level was given its id in place of this one.
    NewId {
        level: String,
        former: String,
    },
    /// This version went out in an export or came in by an import, with these other files.
    HandedOver {
        level: String,
        snapshot: String,
        way: Way,
        media: BTreeMap<String, look::Hash>,
    },
    Renamed {
        from: String,
        to: String,
        time: Time,
    },
    Returned(Return),
    /// The level was found to have been moved here by hand. What is filed under `from` up to `time` is its own.
    Moved {
        level: String,
        from: String,
        time: Time,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Exported,
    Imported,
}

/// A deleted level came back under its name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Return {
    pub level: String,
    /// The backup into which it had been put away.
    pub resumes: Option<String>,
    /// The last backup into which any level of that name had been put away.
    pub after: Option<String>,
    /// The other root that it came from.
    pub root: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    #[serde(flatten)]
    event: Event,
}

#[derive(Debug)]
pub struct Ledger {
    root: PathBuf,
    root_ids: Vec<String>,
    unrecorded_id: String,
    disks: HashMap<String, String>,
    /// By each level's key as it is today.
    levels: HashMap<String, Vec<Event>>,
    /// For a key that a level has left, when that was and where it went.
    departures: HashMap<String, (Time, String)>,
    /// For each key, when levels were found to have moved away from it.
    moves_away: HashMap<String, Vec<Time>>,
    returns_in_journal: OnceLock<HashSet<(String, String)>>,
}

fn path_in(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("ledger.jsonl")
}

impl Ledger {
    pub fn of(root: &Path) -> Self {
        let mut ledger = Self {
            root: root.to_owned(),
            root_ids: Vec::new(),
            unrecorded_id: uuid::Uuid::new_v4().to_string(),
            disks: HashMap::new(),
            levels: HashMap::new(),
            departures: HashMap::new(),
            moves_away: HashMap::new(),
            returns_in_journal: OnceLock::new(),
        };
        let bytes = look::read_record(&path_in(root), SIZE_LIMIT).unwrap_or_default();
        for line in bytes.split(|&byte| byte == b'\n') {
            if let Ok(Line { version: ..=VERSION, event }) = serde_json::from_slice(line) {
                ledger.take(event);
            }
        }
        ledger
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Root { id } => self.root_ids.push(id),
            Event::Destination { folder, disk } => {
                self.disks.insert(folder, disk);
            }
            Event::Renamed { from, to, time } => {
                let moved = self.levels.remove(&from).unwrap_or_default();
                self.levels.entry(to.clone()).or_default().extend(moved);
                if self.departures.get(&to).is_some_and(|(_, went)| *went == from) {
                    self.departures.remove(&to);
                }
                self.departures.insert(from, (time, to));
            }
            Event::Moved { ref level, ref from, time } => {
                let from = super::key_of_folder(&names::unescape(from));
                let goes_along = |event: &mut Event| matches!(event, Event::Moved { .. } | Event::Accepted { .. });
                let moved: Vec<_> = self.levels.entry(from.clone()).or_default().extract_if(.., goes_along).collect();
                self.moves_away.entry(from).or_default().push(time);
                self.levels.entry(level.clone()).or_default().extend(moved.into_iter().chain([event]));
            }
            Event::Shared { ref level, .. }
            | Event::Undone { ref level, .. }
            | Event::Accepted { ref level, .. }
            | Event::HandedOver { ref level, .. }
            | Event::NewId { ref level, .. }
            | Event::Returned(Return { ref level, .. }) => self.levels.entry(level.clone()).or_default().push(event),
        }
    }

    /// Records `events` once their change is made. They may depend on the snapshots that it took.
    pub fn remark(&self, events: impl Fn(&[PathBuf]) -> Vec<Event> + Send + Sync + 'static) -> Remark {
        let line = |event| serde_json::to_string(&Line { version: VERSION, event }).expect("an event is plain data");
        Remark {
            file: path_in(&self.root),
            lines: Box::new(move |taken| events(taken).into_iter().map(line).collect()),
        }
    }

    pub fn note(&self, event: Event) -> Remark {
        self.remark(move |_| vec![event.clone()])
    }

    /// What this root goes by, or will once that is recorded.
    pub fn root_id(&self) -> &str {
        self.root_ids.first().unwrap_or(&self.unrecorded_id)
    }

    pub fn has_root_id(&self, id: &str) -> bool {
        self.root_ids.iter().any(|own| own == id)
    }

    /// The topmost folder of the disk that `destination` was on when backups last went there.
    pub fn disk_of(&self, destination: &Path) -> Option<PathBuf> {
        self.disks.get(&names::to_text(destination.as_os_str())).map(|disk| names::unescape(disk).into())
    }

    /// Every folder that backups have gone to.
    pub fn destinations(&self) -> impl Iterator<Item = PathBuf> {
        self.disks.keys().map(|folder| names::unescape(folder).into())
    }

    pub fn about(&self, owner: &Owner) -> &[Event] {
        self.levels.get(&owner.key()).map_or(&[], Vec::as_slice)
    }

    pub fn accepted(&self, owner: &Owner) -> Option<Time> {
        self.about(owner).iter().rev().find_map(|event| match event {
            Event::Accepted { time, .. } => Some(*time),
            _ => None,
        })
    }

    pub fn had_id(&self, owner: &Owner, id: &LevelId) -> bool {
        self.former_ids(owner).any(|former| former == *id)
    }

    pub fn former_ids(&self, owner: &Owner) -> impl Iterator<Item = LevelId> {
        self.about(owner).iter().filter_map(|event| match event {
            Event::NewId { former, .. } => LevelId::new(former),
            _ => None,
        })
    }

    /// When a level was last renamed away from this one's name.
    pub fn departure(&self, owner: &Owner) -> Option<Time> {
        self.departures.get(&owner.key()).map(|(time, _)| *time)
    }

    /// The last time before `end` at which a level moved away from this one's place.
    pub fn move_away(&self, owner: &Owner, end: Option<Time>) -> Option<Time> {
        let times = self.moves_away.get(&owner.key())?.iter().copied();
        times.filter(|time| end.is_none_or(|end| *time < end)).max()
    }

    /// The folders that the level has lain in, each with the time up to which it did.
    pub fn former_folders(&self, owner: &Owner) -> impl Iterator<Item = (OsString, Time)> {
        self.about(owner).iter().filter_map(|event| match event {
            Event::Moved { from, time, .. } => Some((names::unescape(from), *time)),
            _ => None,
        })
    }

    pub fn returns(&self, owner: &Owner) -> impl Iterator<Item = &Return> {
        self.about(owner).iter().filter_map(|event| match event {
            Event::Returned(one) => Some(one),
            _ => None,
        })
    }

    /// Whether the journal shows a level coming back after it was put away into this backup. A root from before the
    /// ledger has only that.
    pub fn journal_shows_return(&self, folder: &str, backup: &str) -> bool {
        let returns = self.returns_in_journal.get_or_init(|| returns_in_journal(&self.root));
        returns.contains(&(folder.to_owned(), backup.to_owned()))
    }
}

/// Each as the level's folder today, and the backup.
fn returns_in_journal(root: &Path) -> HashSet<(String, String)> {
    let name = |path: &crate::disk::StoredPath| crate::base::text::file_name(path.as_path()).into_owned();
    let mut put_away = HashMap::new();
    let mut returns = Vec::new();
    let entries = journal::entries(root).unwrap_or_default();
    for record in entries.iter().filter_map(|entry| entry.record().ok()?) {
        let brings_back = matches!(record.verb, Verb::Undo | Verb::Restore);
        for effect in &record.effects {
            match effect {
                Effect::Shelve { backup: path, .. } | Effect::Snapshot { path, .. }
                    if backup_folders::is_put_away_name(&name(path)) =>
                {
                    put_away.insert(record.folder(), name(path));
                }
                Effect::Place { path, .. } | Effect::File { path, before: None, .. } if *path == record.level => {
                    if let Some(backup) = put_away.remove(&record.folder())
                        && brings_back
                    {
                        returns.push((record.folder(), backup));
                    }
                }
                Effect::Rename { from, to, .. } if *to == record.level => {
                    for (folder, _) in returns.iter_mut().filter(|(folder, _)| *folder == name(from)) {
                        *folder = name(to);
                    }
                }
                _ => {}
            }
        }
    }
    returns.into_iter().collect()
}
