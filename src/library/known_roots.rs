//! The folders of levels on this machine: those of the games that are known, and those that were opened before.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Root, is_same};
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::names;
use crate::base::platform::places::{self, Machine, Place};
use crate::disk::{look, own_notes};
use crate::kinds;
use crate::level::Kind;

pub struct KnownRoot {
    pub path: PathBuf,
    /// The kind whose game keeps its levels there, and how it was found.
    pub game: Option<(&'static Kind, Place)>,
    pub opened: Option<Time>,
}

const VERSION: u32 = 1;
const REMEMBERED: usize = 30;

#[derive(Serialize, Deserialize)]
struct Opened {
    version: u32,
    /// The latest first.
    roots: Vec<OpenedRoot>,
}

impl Opened {
    fn write_to(&self, list: &Path) -> Result<()> {
        own_notes::replace(list, &serde_json::to_vec_pretty(self).expect("a list is plain data"))
    }
}

#[derive(Serialize, Deserialize)]
struct OpenedRoot {
    path: String,
    time: Time,
    #[serde(default)]
    view: View,
}

/// How the browser showed a root when it was left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    pub sort: String,
    pub filter: String,
}

fn list_path() -> Option<PathBuf> {
    Some(places::state_folder()?.join("roots.json"))
}

/// A list that does not read is an empty one: nothing is lost with it.
fn opened_in(list: &Path) -> Opened {
    let read = look::read_record(list, 1 << 20).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    read.unwrap_or(Opened { version: VERSION, roots: Vec::new() })
}

fn opened_before() -> Vec<OpenedRoot> {
    list_path().map(|list| opened_in(&list).roots).unwrap_or_default()
}

/// Those that are there now: the ones opened last come first, and then the games'.
pub fn all() -> Vec<KnownRoot> {
    let mut all: Vec<KnownRoot> = Vec::new();
    for root in opened_before() {
        let path = PathBuf::from(names::unescape(&root.path));
        if path.is_dir() {
            all.push(KnownRoot { path, game: None, opened: Some(root.time) });
        }
    }
    let machine = Machine::look();
    for kind in kinds::all() {
        let data_folders = kind.game.map(|game| game.data_folders()).unwrap_or_default();
        let data_folders =
            data_folders.into_iter().filter(|folder| folder.is_dir()).map(|folder| (folder, Place::Game));
        for (path, place) in data_folders.chain(kind.homes.iter().flat_map(|home| machine.find(home))) {
            match all.iter_mut().find(|known| is_same(&known.path, &path)) {
                Some(known) => _ = known.game.get_or_insert((kind, place)),
                None => all.push(KnownRoot { path, game: Some((kind, place)), opened: None }),
            }
        }
    }
    all
}

pub fn remember(root: &Root, now: Time) -> Result<()> {
    const SOON: chrono::TimeDelta = chrono::TimeDelta::hours(1);
    let Some(list) = list_path() else { return Ok(()) };
    let mut opened = opened_in(&list);
    let path = names::to_text(root.path.as_os_str());
    let is_known = opened.roots.first().is_some_and(|last| last.path == path && (now - last.time).abs() < SOON);
    if is_known || opened.version > VERSION {
        return Ok(());
    }
    let earlier = opened.roots.extract_if(.., |other| other.path == path).last();
    opened.roots.insert(0, OpenedRoot { path, time: now, view: earlier.map(|root| root.view).unwrap_or_default() });
    opened.roots.truncate(REMEMBERED);
    opened.write_to(&list)
}

pub fn view_of(root: &Root) -> View {
    let path = names::to_text(root.path.as_os_str());
    let opened = opened_before();
    opened.into_iter().find(|known| known.path == path).map(|known| known.view).unwrap_or_default()
}

/// Only for a root that has been remembered.
pub fn remember_view(root: &Root, view: View) -> Result<()> {
    let Some(list) = list_path() else { return Ok(()) };
    let mut opened = opened_in(&list);
    let path = names::to_text(root.path.as_os_str());
    match opened.roots.iter_mut().find(|known| known.path == path) {
        Some(known) if known.view != view && opened.version <= VERSION => known.view = view,
        _ => return Ok(()),
    }
    opened.write_to(&list)
}
