//! A level that has lost its metadata keeps its id wherever that can be found.

use std::ffi::OsString;

use foldhash::HashMap;

use super::memory::UnheldSeries;
use super::{Level, Library, past};
use crate::base::{names, text};
use crate::codec::json;
use crate::disk::look;
use crate::history::Owner;
use crate::history::versions;
use crate::kinds;
use crate::level::{LevelId, Role};

impl Library {
    /// What a level's snapshots are filed under. A lost id is looked for in the damaged bytes, a backup or a version, as the
    /// folder's name, in the game's scores, and by the level's ring.
    pub fn owner_of(&self, level: &Level) -> Owner {
        let owner = level.owner();
        if let Some(other) = self.other_folder_at(&level.path) {
            return Owner::of_other_folder(other);
        }
        let has_lost_metadata =
            level.reading.document(level.kind().layout.card_role()).is_some_and(|metadata| metadata.is_lost());
        if level.card().id.is_some() || level.kind().ids.is_none() || !has_lost_metadata {
            return owner;
        }
        let id = self
            .id_in_backups(level, &owner)
            .or_else(|| level.id.clone().filter(|id| self.is_free(id, level)))
            .or_else(|| self.id_in_versions(level, &owner))
            .or_else(|| self.id_in_scores(level))
            .or_else(|| self.id_of_orphan_ring(level));
        Owner { id, ..owner }
    }

    fn is_free(&self, id: &LevelId, level: &Level) -> bool {
        self.others_with(Some(id), &level.path).is_empty()
    }

    /// Only a backup that would be the level's own by its name can say.
    fn id_in_backups(&self, level: &Level, owner: &Owner) -> Option<LevelId> {
        let mut backups = self.store.backups(&owner.folder).ok()?;
        if let Some(disk) = self.usual_disk() {
            past::add_new(&mut backups, disk.backups(&owner.folder).unwrap_or_default());
        }
        for backup in &backups {
            let provenance = backup.provenance();
            let Some(id) = provenance.id.clone().filter(|id| self.is_free(id, level)) else { continue };
            let lives = self.lives_of(&Owner { id: Some(id.clone()), ..owner.clone() }).ok()?;
            if provenance.is_from(backup, &self.store, self.ledger())
                && lives.is_present(backup.time)
                && !owner.kind.is_some_and(|kind| provenance.rules_out(kind.name, backup))
            {
                return Some(id);
            }
        }
        None
    }

    /// The id that no level has, of the series that was last kept in this folder.
    fn id_in_versions(&self, level: &Level, owner: &Owner) -> Option<LevelId> {
        let unheld = self.memory.unheld_series.get_or_init(|| self.unheld_series()).get(&owner.folder)?;
        let lives = self.lives_of(owner).ok()?;
        let is_its = |one: &&UnheldSeries| {
            owner.kind.zip(one.kind.as_deref()).is_none_or(|(own, kind)| own.name == kind)
                && self.is_free(&one.id, level)
                && lives.is_present(one.last)
        };
        unheld.iter().filter(is_its).max_by_key(|one| one.last).map(|one| one.id.clone())
    }

    /// The series with an id that no level declares, by the folders that they were last kept in.
    fn unheld_series(&self) -> HashMap<OsString, Vec<UnheldSeries>> {
        let mut by_folder = HashMap::<_, Vec<_>>::default();
        for key in versions::keys_in(&self.store.versions).unwrap_or_default() {
            if LevelId::new(&key).is_some_and(|id| self.holders(&id).any(|holder| holder.card().id.is_some())) {
                continue;
            }
            for series in self.store.series(&key).unwrap_or_default() {
                if let Some(header) = series.header()
                    && let Some(id) = header.id.as_deref().and_then(LevelId::new)
                    && let Some(last) = series.names.last().map(|name| name.time.max(series.started))
                {
                    let one = UnheldSeries { id, kind: header.kind.clone(), last };
                    by_folder.entry(names::unescape(&header.folder)).or_default().push(one);
                }
            }
        }
        by_folder
    }

    /// The id of the one score that has no level, and whose name is the folder's or stands in the damaged metadata.
    fn id_in_scores(&self, level: &Level) -> Option<LevelId> {
        let game = level.kind().game?;
        let damaged =
            level.reading.file(Role::Metadata).map(|file| look::read(&file.path, Role::Metadata.size_limit()));
        let damaged = damaged.and_then(Result::ok).unwrap_or_default();
        let is_its_name = |name: &str| {
            text::fold(name) == text::fold(&level.last_name())
                || (!name.is_empty() && memchr::memmem::find(&damaged, json::quoted(name).as_bytes()).is_some())
        };
        let mut scores = game.remembered_levels(&self.root.path);
        scores.retain(|(id, name)| self.holders(id).next().is_none() && is_its_name(name));
        if scores.len() == 1 { scores.pop().map(|(id, _)| id) } else { None }
    }

    /// The name that the game's scores have for this id.
    pub fn name_in_scores(&self, id: &LevelId) -> Option<String> {
        let mut scores = kinds::games().flat_map(|game| game.remembered_levels(&self.root.path));
        scores.find(|(own, name)| own == id && !name.trim().is_empty()).map(|(_, name)| name)
    }

    /// The id of the one ring that has no level, and whose newest copy equals this level's file.
    fn id_of_orphan_ring(&self, level: &Level) -> Option<LevelId> {
        let kind = Some(level.kind()).filter(|kind| kind.game.is_some())?;
        let mut orphans = self.store.ring_owners().ok()?;
        orphans.retain(|owner| {
            let id = kind.id_of_folder(&owner.folder.to_string_lossy());
            id.is_some_and(|id| self.holders(&id).next().is_none())
        });
        if orphans.is_empty() {
            return None;
        }
        let (file, _) = kinds::read_file(&level.reading.file(Role::Level)?.path, Role::Level, Some(kind));
        let newest = |owner: &Owner| self.store.autosaves(owner).ok()?.first()?.read(Role::Level, kind);
        orphans.retain(|owner| file.is_sound() && newest(owner).is_some_and(|newest| newest.same_as(&file)));
        if orphans.len() == 1 { orphans.pop()?.id } else { None }
    }
}
