//! A profile: the game's whole folder as a zip, which is how levels leave a phone.

use std::path::Path;

use crate::base::error::Result;
use crate::base::text;
use crate::codec::archive::PROFILE_MARK;
use crate::disk::tree::Item;
use crate::disk::{Action, Change, Expectation, StoredPath, look};
use crate::history::{Owner, RINGS_FOLDER};
use crate::level::LevelId;
use crate::library::Library;
use crate::ops::steps::survey::{self, Files};

pub fn is_profile(files: &Files) -> bool {
    files.contains_key(Path::new(PROFILE_MARK))
}

/// Takes the autosaves of the level with this id out of `files`.
pub fn take_autosaves(files: &mut Files, id: &LevelId) -> Files {
    let is_its = |folder: &Path| {
        folder.parent() == Some(Path::new(RINGS_FOLDER)) && text::file_name(folder).parse().ok() == id.guid()
    };
    let ring = files
        .keys()
        .filter_map(|file| file.parent())
        .find(|folder| id.guid().is_some() && is_its(folder))
        .map(Path::to_owned);
    let mut autosaves = ring.map(|ring| survey::take_folder(files, &ring)).unwrap_or_default();
    autosaves.retain(|file, _| file.iter().count() == 1);
    autosaves
}

/// Adds the steps that put them into the ring of the level that `change` brings in. One that is there stays.
pub fn add_autosaves(library: &Library, id: LevelId, mut autosaves: Files, change: &mut Change) -> Result<()> {
    let ring =
        library.store.ring_folders(&Owner { folder: change.folder().into(), id: Some(id), kind: None })?.remove(0);
    autosaves.retain(|name, _| matches!(look::is_taken(&ring.join(name)), Ok(false)));
    if autosaves.is_empty() {
        return Ok(());
    }
    let count = text::count(autosaves.len(), "autosave");
    change.summary += &format!(", with {count}");
    if !ring.exists() {
        let items = Item::with_folders(survey::items_of(autosaves).collect());
        change.expects.push(Expectation::Absent(ring.clone()));
        change.step(format!("Add {count} to its history"), Action::Place { path: ring, items });
        return Ok(());
    }
    for (name, one) in autosaves {
        let items = vec![Item::file(StoredPath::top(), one.stamp, Some(one.hash), one.origin)];
        change.expects.push(Expectation::Absent(ring.join(&name)));
        change.step(format!("Add {} to its history", name.display()), Action::Place { path: ring.join(name), items });
    }
    Ok(())
}
