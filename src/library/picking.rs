//! From what the user typed to one snapshot.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::identity::absolute;
use crate::base::clock::{Clock, Time};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::look;
use crate::history::{Snapshot, SnapshotType, moment, ring_folders};
use crate::level::{Called, Kind, Role};

/// All that one level has to pick from. Both lists are newest first.
pub struct Past<'a> {
    pub called: &'a Called,
    pub kind: &'static Kind,
    pub snapshots: &'a [Snapshot],
    pub versions: &'a [Snapshot],
    pub clock: Clock,
}

impl Past<'_> {
    /// The snapshot that an id, a path, a label, a unique part of an id or a time stands for.
    pub fn pick(&self, typed: &OsStr) -> Result<Snapshot> {
        const SHORTEST_START: usize = 5;
        let text = typed.to_string_lossy();
        let all = || self.snapshots.iter().chain(self.versions);
        let path = absolute(Path::new(typed)).ok().filter(|path| path.exists());
        let is_exact = |one: &&Snapshot| Some(&one.path) == path.as_ref() || one.id() == text;
        let has_label = |one: &&Snapshot| one.label.as_deref() == Some(&text);
        if let Some(snapshot) = all().find(is_exact) {
            return Ok(snapshot.clone());
        }
        if let Some(path) = path {
            return at_path(path, &text);
        }
        // A backup's label is a part of its id.
        let mut near: Vec<_> = self.snapshots.iter().filter(has_label).collect();
        if near.len() != 1
            && let Some(version) = self.versions.iter().find(has_label)
        {
            return Ok(version.clone());
        }
        if near.is_empty() && !text.is_empty() {
            near.extend(self.snapshots.iter().filter(|one| one.id().contains(&*text)));
        }
        if near.is_empty() && text.len() >= SHORTEST_START {
            near.extend(self.versions.iter().filter(|one| one.id().starts_with(&*text)));
        }
        match (&near[..], moment::parse(&text, self.clock)) {
            ([only], _) => Ok((*only).clone()),
            (_, Some(time)) => self.at_or_before(time, &text),
            ([], None) => Err(Error::usage(format!(
                "{} has no snapshot \"{text}\". Give an id, a label, latest, or a time such as \"2026-01-10 12:07\". {}",
                self.called,
                self.way_out()
            ))),
            (several, None) => {
                let ids: Vec<_> = several.iter().map(|snapshot| snapshot.id()).collect();
                Err(Error::usage(format!("\"{text}\" could mean {}. Name one in full", text::some_of(&ids, 10))))
            }
        }
    }

    fn way_out(&self) -> String {
        format!("Run: levelkeep history {}", self.called.word)
    }

    /// A version holds more than an autosave, and leaves the media alone, so it is preferred unless a later copy differs.
    fn at_or_before(&self, time: Time, typed: &str) -> Result<Snapshot> {
        let is_in_time = |one: &&Snapshot| one.time <= time && one.is_own();
        let mut versions = self.versions.iter().filter(is_in_time);
        let newest = versions.next();
        let copies =
            self.snapshots.iter().filter(is_in_time).filter(|one| one.snapshot_type != SnapshotType::ConflictCopy);
        for copy in copies.take_while(|copy| newest.is_none_or(|newest| copy.time > newest.time)) {
            let Some(file) = copy.main_file(self.kind).filter(|file| file.is_sound()) else { continue };
            // A change of ours copies the state that it ends, and so later than the version of the next one began.
            let mut known = self.versions.iter().filter(is_in_time).take(2).filter_map(|one| one.version.as_ref());
            if !known.any(|one| !self.kind.layout.has(Role::Level) || Some(one.name().autosaved_hash) == file.hash) {
                return Ok(copy.clone());
            }
            break;
        }
        let Some(newest) = newest else {
            let oldest =
                self.snapshots.iter().chain(self.versions).filter(|one| one.is_own()).map(|one| one.time).min();
            let since = oldest.map(|time| format!(": its history starts on {}", self.clock.date_and_time(time)));
            let folder = self.called;
            return Err(Error::usage(format!(
                "{folder} has no snapshot for \"{typed}\"{}. {}",
                since.unwrap_or_default(),
                self.way_out()
            )));
        };
        let flaw = |one: &Snapshot| one.version.as_ref()?.check().err();
        let Some(damage) = flaw(newest) else { return Ok(newest.clone()) };
        let instead = match versions.find(|one| flaw(one).is_none()) {
            Some(earlier) => {
                format!("The last before it that reads is {}, {}", earlier.id(), earlier.describe(self.clock))
            }
            None => self.way_out(),
        };
        Err(Error::refused(format!("{} cannot be read, for {damage}. {instead}", newest.describe(self.clock))))
    }
}

fn at_path(path: PathBuf, typed: &str) -> Result<Snapshot> {
    if let Ok([b'P', b'K', 3 | 5 | 7, ..] | [0x1f, 0x8b, ..]) = look::start_of(&path, 4).as_deref() {
        let archive = text::shell_word(typed);
        return Err(Error::refused(format!(
            "{typed} is an archive, not a snapshot. To bring its level in beside this one, run: levelkeep import {archive}"
        )));
    }
    if !path.is_dir() {
        let is_metadata = text::file_name(&path).to_lowercase().starts_with(Role::Metadata.name());
        let role = if is_metadata { Role::Metadata } else { Role::Level };
        return Ok(Snapshot::at(path, SnapshotType::Autosave, Some(role.into())));
    }
    let is_in_a_ring = text::file_name(&path).starts_with(ring_folders::PREFIX);
    Ok(Snapshot::at(path, if is_in_a_ring { SnapshotType::Autosave } else { SnapshotType::Backup }, None))
}
