//! `restore --only`: some parts of a snapshot come back, with what they need. All else stays as it is today.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::only::Only;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::Change;
use crate::history::backup_folders::BEFORE_RESTORE;
use crate::history::{Snapshot, SnapshotType};
use crate::level::difference::How;
use crate::level::document::Key;
use crate::level::parts::{self, Combined, Parted, Renumbering, Wanted};
use crate::level::{Code, Difference, Role};
use crate::library::Level;
use crate::ops::Planner;
use crate::ops::steps::combining::{self, Backing, Names, Rewrite};
use crate::query::diff;
use crate::query::edition::{self, Edition, File, Reach};

struct Restoring<'a> {
    only: &'a [Only],
    /// Places in `only`. A browser may name thousands of rows.
    by_handle: HashMap<&'a str, usize>,
    by_rule: Vec<usize>,
    then: &'a Edition,
    mine: &'a Edition,
    rewrite: Rewrite<'a>,
    /// For each of `only`, whether it has named something.
    has_matched: Vec<bool>,
    named: Names,
    ids: Vec<Renumbering>,
    needed: Vec<String>,
    /// The documents whose parts would land in the wrong places.
    inseparable: Vec<String>,
}

/// With what it changes in the level.
pub fn change(
    planner: &Planner,
    only: &[Only],
    level: &Level,
    snapshot: &Snapshot,
) -> Result<(Change, Vec<Difference>)> {
    let library = planner.library;
    level.refuse_if(&[
        Code::ReadOnly,
        Code::NestedFolder,
        Code::Unavailable,
        Code::LevelMissing,
        Code::LevelUnreadable,
    ])?;
    let (mine, then) = rayon::join(
        || Edition::of_level(library, level, Reach::Everything),
        || Edition::of_snapshot(library, snapshot, level.kind(), Reach::Everything),
    );
    let (mine, then) = (mine?, then?);
    let mut restoring = Restoring {
        only,
        by_handle: only.iter().enumerate().filter_map(|(at, one)| Some((one.handle()?, at))).collect(),
        by_rule: (0..only.len()).filter(|&at| only[at].handle().is_none()).collect(),
        then: &then,
        mine: &mine,
        rewrite: Rewrite::new(library, level, &mine, format!("with parts of {}", snapshot.id())),
        has_matched: vec![false; only.len()],
        named: Names::new(&mine),
        ids: Vec::new(),
        needed: Vec::new(),
        inseparable: Vec::new(),
    };
    restoring.documents()?;
    restoring.files();
    if let Some(file) = restoring.inseparable.first() {
        return Err(Error::refused(format!(
            "the parts of {file} point into a list by position, and that has changed since, so they cannot come back one by one. For the whole file, use --only {}",
            text::shell_word(&format!("file:{file}"))
        )));
    }
    let mut notes = restoring.bring_named(&nearest_backups(planner, level, snapshot));
    restoring.refuse_what_names_nothing(level, snapshot)?;
    let Restoring { mut rewrite, ids, needed, .. } = restoring;
    let source = snapshot.describe(library.clock);
    if rewrite.changes_nothing() {
        return Ok((
            Change::new(&level.path, format!("Nothing to restore: it has that just as {source} does")),
            Vec::new(),
        ));
    }
    if !needed.is_empty() {
        notes.push(format!("Also there afterwards, since it is needed: {}.", text::some_of(&needed, 6)));
    }
    let differences = std::mem::take(&mut rewrite.differences);
    let added = differences.iter().filter(|row| row.change == How::Added);
    let added: HashSet<_> = added.filter_map(|row| row.own_id.as_deref()).collect();
    for ids in &ids {
        notes.extend(combining::notes_on_ids(
            &mine,
            "the snapshot's",
            ids.fresh().filter(|(_, name)| added.contains(name)),
        ));
    }
    notes.extend(snapshot.doubt.map(|doubt| format!("Take care: {}.", doubt.reason())));
    notes.extend(rewrite.new_fault(&then).map(|fault| format!("Take care: afterwards {}.", fault.cause)));
    let summary = format!("Bring back parts of {source}: {}", diff::headline(&differences));
    let mut change = Change { notes, ..Change::new(&level.path, summary) };
    rewrite.add_to(&mut change, Backing::IfMediaGo(BEFORE_RESTORE))?;
    planner.warn_if_open(level, &mut change);
    Ok((change, differences))
}

/// Where the media of a snapshot that has none may be: in the first backup after it, or else in another.
fn nearest_backups(planner: &Planner, level: &Level, snapshot: &Snapshot) -> Vec<Snapshot> {
    let mut backups = planner.library.history_of(&planner.library.owner_of(level)).unwrap_or_default();
    backups.retain(|one| one.snapshot_type == SnapshotType::Backup && one.is_own());
    backups.sort_by_key(|one| (one.time < snapshot.time, (one.time - snapshot.time).abs()));
    backups
}

impl Restoring<'_> {
    fn wanted(&mut self, row: &Difference) -> Wanted {
        let mut wanted = Wanted::No;
        for &at in self.by_rule.iter().filter(|&&at| self.only[at].wants(row) != Wanted::No) {
            self.has_matched[at] = true;
            wanted = Wanted::Thing;
        }
        if !self.by_handle.is_empty()
            && let Some(&at) = self.by_handle.get(&*row.handle())
        {
            self.has_matched[at] = true;
            wanted = Wanted::AsShown;
        }
        wanted
    }

    fn wants_file(&mut self, file: &Path) -> bool {
        let mut is_wanted = false;
        for &at in &self.by_rule {
            if self.only[at].wants_file(file, self.mine.kind.layout.has(Role::Data)) {
                self.has_matched[at] = true;
                is_wanted = true;
            }
        }
        is_wanted
    }

    /// `None` if nothing in it is wanted.
    fn graft(&mut self, key: &Key, [then, now]: [&Parted; 2]) -> Option<Combined> {
        let scheme = self.mine.kind.scheme;
        let mut rows = parts::between(scheme, then, now);
        diff::lie_in(&mut rows, key);
        let rows: Vec<_> = rows.iter().map(|row| (row, self.wanted(row))).collect();
        if rows.iter().all(|(_, wanted)| *wanted == Wanted::No) {
            return None;
        }
        if rows.iter().any(|(row, wanted)| *wanted != Wanted::No && row.whole.is_some())
            && !scheme.keeps_positions(then.top(), now.top())
        {
            self.inseparable.push(key.to_string());
            return None;
        }
        let mut combined = parts::graft(scheme, [then, now], &rows, self.ids.push_mut(Renumbering::default()));
        self.named.extend(std::mem::take(&mut combined.words));
        self.needed.append(&mut combined.needed);
        Some(combined).filter(Combined::changes_something)
    }

    fn documents(&mut self) -> Result<()> {
        for (role, copy) in &self.then.documents {
            let names = [Some(copy), self.mine.documents.get(role)].into_iter().flatten().map(|file| file.name());
            let names: Vec<_> =
                names.chain([role.name().to_owned(), format!("{}.{}", role.name(), copy.format)]).collect();
            if names.iter().any(|name| self.wants_file(name.as_ref())) && *role == Role::Level {
                self.rewrite.take_document(*role, copy);
                self.named.extend(self.then.parted(*role).iter().flat_map(combining::words_in));
                continue;
            }
            let (then, now) = rayon::join(|| self.then.parted(*role), || self.mine.parted(*role));
            let Some((then, now)) = then.zip(now) else { continue };
            // The metadata never comes back whole, since its id has to stay.
            let combined = match names.iter().any(|name| self.wants_file(name.as_ref())) {
                true => {
                    let all = parts::Choices::default();
                    Some(parts::merge(
                        self.mine.kind.scheme,
                        "",
                        [&now, &then],
                        Some(&now),
                        &mut Renumbering::default(),
                        &all,
                    ))
                }
                false => self.graft(&(*role).into(), [&then, &now]),
            };
            if let Some(combined) = combined.filter(Combined::changes_something) {
                let stored = combining::stored_json(&self.mine.documents[role], *role)?;
                self.rewrite.set_document(*role, &now, &combined, stored)?;
            }
        }
        Ok(())
    }

    fn files(&mut self) {
        let (then, mine) = (self.then, self.mine);
        for (path, old) in &then.files {
            let own = mine.files.get(path);
            let is_wanted_whole = self.wants_file(path);
            if own.is_some_and(|own| own.hash == old.hash) {
                continue;
            }
            match own.and_then(|own| then.parted_file(path, old).zip(mine.parted_file(path, own))) {
                Some((old, own)) if !is_wanted_whole => {
                    if let Some(combined) = self.graft(&Key::data(path), [&old, &own]) {
                        self.rewrite.put(path, File::held(combined.result.json().to_vec()));
                    }
                }
                _ => {
                    let row = diff::of_file(path, Some(old.stamp.size), own.map(|own| own.stamp.size));
                    if self.wanted(&row) != Wanted::No || is_wanted_whole {
                        self.bring(path, old.clone());
                    }
                }
            }
        }
        for (path, own) in mine.files.iter().filter(|(path, _)| then.covers(path) && !then.files.contains_key(*path)) {
            if self.wanted(&diff::of_file(path, None, Some(own.stamp.size))) == Wanted::AsShown {
                self.rewrite.remove(path);
            }
        }
    }

    fn bring(&mut self, path: &Path, file: File) {
        self.named.extend(self.mine.parted_file(path, &file).iter().flat_map(combining::words_in));
        self.rewrite.put(path, file);
    }

    /// Brings the files that what has come names, and the level lacks. Gives a note on each that was not in the snapshot.
    fn bring_named(&mut self, backups: &[Snapshot]) -> Vec<String> {
        let kind = self.mine.kind;
        let mut elsewhere = BTreeMap::<PathBuf, &Snapshot>::new();
        for backup in backups.iter().filter(|_| kind.layout.has_media()) {
            crate::kinds::walk(&backup.path, &mut |path, found| {
                let is_media = matches!(found, crate::level::project::Found::File) && !self.mine.is_text(path);
                if is_media && edition::is_other_work(kind, path) && !self.then.files.contains_key(path) {
                    elsewhere.entry(path.to_owned()).or_insert(backup);
                }
                true
            });
        }
        let then = self.then;
        while let Some((path, file)) =
            then.files.iter().find(|(path, _)| self.named.has(path) && !self.rewrite.result.files.contains_key(*path))
        {
            self.bring(path, file.clone());
        }
        let mut notes = Vec::new();
        for (path, backup) in elsewhere {
            let is_lacking = !self.rewrite.result.files.contains_key(&path);
            if (self.wants_file(&path) | (is_lacking && self.named.has(&path)))
                && let Some(file) = File::at(&backup.path.join(&path))
            {
                notes.push(format!("{} comes from the backup {}.", text::slashed(&path), backup.id()));
                self.rewrite.put(&path, file);
            }
        }
        let used =
            self.rewrite.result.content(Role::Level).and_then(|level| kind.facts(level).resources).unwrap_or_default();
        for path in used.iter().flat_map(|resource| &resource.sources).filter_map(|source| source.inside()) {
            if self.named.has(path) && !self.rewrite.result.files.contains_key(path) {
                notes.push(format!("It uses {}, which no backup has.", text::slashed(path)));
            }
        }
        notes
    }

    /// A word that names nothing that differs is no mistake if the snapshot has such a thing.
    fn refuse_what_names_nothing(&self, level: &Level, snapshot: &Snapshot) -> Result<()> {
        let mut everything = None;
        for (only, _) in self.only.iter().zip(&self.has_matched).filter(|(_, has_matched)| !**has_matched) {
            let all = everything.get_or_insert_with(|| {
                let files = self.then.files.iter().filter_map(|(path, file)| self.then.parted_file(path, file));
                let documents = self.then.parted(Role::Level).into_iter().chain(files);
                documents.flat_map(|then| parts::all_in(self.mine.kind.scheme, &then)).collect::<Vec<_>>()
            });
            let see = format!("levelkeep diff {} {}", level.called().word, text::shell_word(&snapshot.id()));
            if only.handle().is_some_and(|handle| !self.has_matched[self.by_handle[handle]]) {
                return Err(Error::refused(format!(
                    "\"{}\" is not how the level differs now. Compare it afresh: {see}",
                    only.word
                )));
            } else if only.is_in_none_of(all) {
                return Err(Error::refused(format!(
                    "{} has nothing that is {}. To see what differs, run: {see}",
                    snapshot.id(),
                    only.word
                )));
            }
        }
        Ok(())
    }
}
