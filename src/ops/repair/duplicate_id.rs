//! `duplicate-id`: of levels that share an id, one keeps it and the others get new ones.

use chrono::TimeDelta;

use super::Repairing;
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::history::ledger::Event;
use crate::history::whose::Claimant;
use crate::history::{Owner, Snapshot, SnapshotType};
use crate::kinds;
use crate::level::{CardEdit, Code, LevelId, Role};
use crate::library::{Level, is_same};
use crate::ops::steps::replace::{self, Replacement};
use crate::ops::steps::{cloud, folders};

impl Repairing<'_> {
    pub(super) fn give_a_new_id(&mut self) -> Result<()> {
        let library = self.planner.library;
        let level = self.level;
        let kind = self.level.kind();
        let (Some(id), Some(_)) = (&level.id, level.finding(Code::DuplicateId)) else { return Ok(()) };
        let role = kind.layout.card_role();
        // Metadata with another fault gets one change at a time.
        let metadata = level
            .reading
            .document(role)
            .filter(|metadata| metadata.findings().iter().all(|finding| finding.code == Code::ConflictCopy));
        let Some((metadata, file)) = metadata.and_then(|metadata| Some((metadata, metadata.file()?))) else {
            return Ok(());
        };
        let holders: Vec<_> = library.holders(id).collect();
        if let Some(alias) =
            holders.iter().find(|holder| holder.path != level.path && is_same(&holder.path, &level.path))
        {
            self.change.notes.push(format!(
                "It and {} are one folder, through a link, so it keeps its id. Remove the link.",
                alias.title()
            ));
            return Ok(());
        }
        let is_named = |holder: &&Level| self.request.named && self.request.levels.contains(&holder.path);
        let mut keeper = self.rightful_holder(id, &holders);
        if keeper.is_none() && is_named(&level) {
            // The user has chosen; if that was all of them, the first keeps it.
            keeper = Some(holders.iter().copied().find(|holder| !is_named(holder)).unwrap_or(holders[0]));
        }
        let other = holders
            .iter()
            .find(|holder| holder.path != level.path)
            .map_or_else(|| level.called(), |other| other.called());
        let Some(keeper) = keeper else {
            self.change.notes.push(format!(
                "Nothing shows whether it or {other} had the id first. \
                 To give this one a new id, run: levelkeep repair {}",
                level.called().word
            ));
            return Ok(());
        };
        if keeper.path == level.path {
            if self.request.named {
                let other = other.word;
                self.change
                    .notes
                    .push(format!("It keeps its id. To give the other a new one, run: levelkeep repair {other}"));
            }
            return Ok(());
        }
        // Ids that count up must differ between the levels of one plan too.
        let mut made = Vec::new();
        for _ in library.levels.iter().filter(|other| {
            other.path <= level.path && other.finding(Code::DuplicateId).is_some() && other.path != keeper.path
        }) {
            made.push(kind.fresh_id(Some(id), &library.ids().into_iter().chain(&made).collect::<Vec<_>>()));
        }
        let new_id = made.pop().unwrap_or_else(|| kind.fresh_id(Some(id), &library.ids()));
        let bytes = replace::edited_metadata(kind, &replace::bytes_of(file, role)?, &[CardEdit::Id(new_id.clone())])?;
        let producer = replace::verbatim(kind, role, file.format, replace::given(bytes));
        self.change.notes.extend(cloud::note_on_new_id(kind));
        folders::note_shared_ring(&mut self.change, library, level)?;
        let successor = Owner { id: Some(new_id.clone()), ..level.owner() };
        self.change
            .remarks
            .push(library.ledger().note(Event::NewId { level: successor.key(), former: id.to_string() }));
        self.done.push(format!("Give it a new id; {} keeps the old one, with its autosaves", keeper.title()));
        replace::replace(
            &mut self.change,
            library,
            level,
            metadata,
            Replacement::new(file.format, producer, format!("with the id {new_id}")),
        )
    }

    /// When the first backup under its name was made that has this id and no sign of a twin.
    fn first_seen_with(&self, id: &LevelId, holder: &Level) -> Option<Time> {
        let backups = self.planner.library.history_of(&holder.owner()).ok()?;
        let marks_it = |backup: &&Snapshot| {
            let provenance = backup.provenance();
            backup.doubt.is_none() && provenance.id.as_ref() == Some(id) && provenance.was_shared != Some(true)
        };
        backups.iter().filter(|one| one.snapshot_type == SnapshotType::Backup).rfind(marks_it).map(|backup| backup.time)
    }

    /// The folder named after the id; else one that cannot be changed; else what their snapshots say.
    fn rightful_holder<'a>(&self, id: &LevelId, holders: &[&'a Level]) -> Option<&'a Level> {
        the_only(holders, |holder| holder.kind().id_of_folder(&holder.last_name()).as_ref() == Some(id))
            .or_else(|| the_only(holders, |holder| holder.read_only.is_some()))
            .or_else(|| self.first_backed_up(id, holders))
            .or_else(|| self.equal_to_newest_autosave(holders))
    }

    fn first_backed_up<'a>(&self, id: &LevelId, holders: &[&'a Level]) -> Option<&'a Level> {
        let seen = holders.iter().filter_map(|holder| Some((self.first_seen_with(id, holder)?, *holder)));
        let mut seen: Vec<_> = seen.collect();
        seen.sort_by_key(|(time, _)| *time);
        match seen[..] {
            // One `backup --all` of both marks neither.
            [(first, _), (second, _), ..] if second - first <= TimeDelta::minutes(10) => None,
            [(_, holder), ..] => Some(holder),
            [] => None,
        }
    }

    /// Only an autosave that neither twin is known to have made counts.
    fn equal_to_newest_autosave<'a>(&self, holders: &[&'a Level]) -> Option<&'a Level> {
        let library = self.planner.library;
        let kind = self.level.kind();
        let owner = self.level.owner();
        let claimant = Claimant { has_twin: false, ..library.claimant(&owner).ok()? };
        let copies = claimant.sift(library.store.autosaves(&owner).ok()?);
        let newest = copies.iter().find(|copy| copy.doubt.is_none())?.read(Role::Level, kind)?;
        the_only(holders, |holder| match holder.reading.file(Role::Level) {
            Some(file) => kinds::read_file(&file.path, Role::Level, Some(kind)).0.same_as(&newest),
            None => false,
        })
    }
}

fn the_only<'a>(holders: &[&'a Level], fits: impl Fn(&Level) -> bool) -> Option<&'a Level> {
    let mut fitting = holders.iter().filter(|holder| fits(holder));
    match (fitting.next(), fitting.next()) {
        (Some(only), None) => Some(only),
        _ => None,
    }
}
