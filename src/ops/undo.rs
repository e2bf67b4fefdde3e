//! `undo`: the journal's newest change, taken back byte for byte. `redo` takes back an undo in the same way.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::Planner;
use super::steps::{encryption, folders, renaming, replace};
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::text;
use crate::codec::delta::Effort;
use crate::disk::journal::{self, JournalEntry, Record};
use crate::disk::look::{self, Hash};
use crate::disk::tree::{self, Item, Tree};
use crate::disk::{Action, Change, Effect, Expectation, Plan, Producer, Progress, StoredPath, Undo, Verb};
use crate::history::backup_folders::UNDONE;
use crate::history::ledger::{Event, Return};
use crate::history::times;
use crate::history::{Owner, Snapshot};
use crate::level::{Code, DocumentFile, Holds, LevelId, Role};
use crate::library::{Level, Library};
use crate::query::log::{Logged, log};

/// Which change to take back.
#[derive(Clone, Debug)]
pub enum Reach {
    Newest,
    NewestOf(PathBuf),
    /// By its name in the journal.
    Entry(String),
}

/// `verb` is an undo or a redo.
pub fn plan(planner: &Planner, reach: &Reach, verb: Verb) -> Result<Plan> {
    let mut batch: Vec<Logged> = Vec::new();
    for logged in log(planner.library, if let Reach::NewestOf(level) = reach { Some(level) } else { None })? {
        let logged = logged?;
        if batch.first().is_some_and(|first| first.entry.batch != logged.entry.batch) {
            break;
        }
        let is_in_reach = !matches!(reach, Reach::Entry(name) if *name != logged.entry.name);
        if is_in_reach && !logged.is_taken_back && (logged.record.verb == Verb::Undo) == (verb == Verb::Redo) {
            batch.push(logged);
        }
    }
    batch.sort_by(|a, b| a.record.level.cmp(&b.record.level));
    let path = |logged: &Logged| logged.record.level.under(&planner.library.root.path);
    let mut changes =
        planner.each(&batch, path, |logged| change(planner, logged, &planner.library.open(&path(logged))))?;
    if matches!(reach, Reach::Newest) && changes.iter().all(|change| change.locked.is_none()) {
        for refusal in changes.iter_mut().filter_map(|change| change.refusal.as_mut()) {
            refusal.insert_str(
                refusal.find(". For older states").unwrap_or(refusal.len()),
                &format!(". Name a level to {verb} only its change"),
            );
        }
    }
    Ok(planner.plan(verb, changes))
}

/// A change's effects, each with the entry that keeps what it replaced. Over a sitting's saves,
/// a file has one effect: from its bytes before the first save to those after the last.
fn effects_of(root: &Path, logged: &Logged) -> Result<Vec<(Effect, JournalEntry)>> {
    let mut effects: Vec<_> =
        logged.record.effects.iter().map(|effect| (effect.clone(), logged.entry.clone())).collect();
    let mut earlier = logged.record.continues.clone();
    if earlier.is_none() {
        return Ok(effects);
    }
    for entry in journal::entries(root)?.into_iter().rev() {
        if Some(&entry.name) != earlier.as_ref() {
            continue;
        }
        let Some(record) = entry.record()? else { continue };
        for mut effect in record.effects {
            let Effect::File { path, after, .. } = &mut effect else { continue };
            let is_same_file =
                |(later, _): &(Effect, JournalEntry)| matches!(later, Effect::File { path: own, .. } if own == path);
            if let Some(index) = effects.iter().position(is_same_file)
                && let (Effect::File { after: last, .. }, _) = effects.remove(index)
            {
                *after = last;
            }
            effects.insert(0, (effect, entry.clone()));
        }
        earlier = record.continues;
    }
    Ok(effects)
}

/// The change that a run of undos and redos began with, as far as the journal still has them.
fn first_cause(logged: &Logged) -> Record {
    let mut record = logged.record.clone();
    let mut batch = logged.entry.batch;
    while let Some(entry) =
        record.undoes.as_deref().and_then(|name| logged.entry.sibling(name)).filter(|entry| entry.batch < batch)
        && let Ok(Some(earlier)) = entry.record()
    {
        (record, batch) = (earlier, entry.batch);
    }
    record
}

fn change(planner: &Planner, logged: &Logged, level: &Level) -> Result<Change> {
    let library = planner.library;
    let record = &logged.record;
    let cause = first_cause(logged);
    let way = if record.verb == Verb::Undo { "Redo" } else { "Undo" };
    let summary = format!("{way} the {} ({}): {}", cause.verb, library.clock.age(cause.time), cause.summary);
    let mut undoing = Undoing {
        planner,
        logged,
        level,
        change: Change {
            undo: Undo::Of(logged.entry.name.clone()),
            ..Change::new(&level.path, summary).named(&logged.title)
        },
    };
    level.refuse_if(&[Code::ReadOnly])?;
    if let Some(Effect::Rename { from, to, .. }) = record.effects.first()
        && to.under(undoing.root()) == level.path
        && (record.verb == Verb::Rename || cause.verb == Verb::Rename)
    {
        if !look::is_taken(&level.path).doing("read", &level.path)? {
            return Err(undoing.changed_since(&level.path));
        }
        if !is_the_renamed_level(library, level, record)? {
            let [now, then] = [to, from].map(|path| text::file_name(path.as_path()));
            return Err(Error::refused(format!(
                "{now} may not be the level that was renamed, but another that took its name. If it is the one, run: levelkeep rename {} {}",
                text::level_word(&now),
                text::shell_word(&then)
            )));
        }
        undoing.change.level = from.under(undoing.root());
        renaming::add_steps(&mut undoing.change, library, level, &from.under(&library.root.path))?;
        return Ok(undoing.change);
    }
    if record.forgets.is_some() {
        let Change { summary, undo, .. } = undoing.change;
        return Ok(Change { summary, undo, ..encryption::decrypt(planner, level)? });
    }
    let encrypts = |effect: &Effect| match effect {
        Effect::File { path, before: Some(_), .. } => DocumentFile::by_ending(path.as_path()).is_encrypted,
        _ => false,
    };
    let protects_it = !level.is_protected() && record.effects.iter().any(encrypts);
    if protects_it {
        encryption::leave_nothing_clear(&mut undoing.change, library, level)?;
    }
    let moves_things = record.effects.iter().any(|effect| matches!(effect, Effect::Rename { .. }));
    let level_file = level.reading.file(Role::Level).map(|file| &file.path);
    let replaces_level_file = record.effects.iter().any(|effect| match effect {
        Effect::File { path, .. } => {
            level.kind().layout.autosave_holds() == Holds::TextFiles
                || Some(&path.under(&library.root.path)) == level_file
        }
        other => matches!(other, Effect::Shelve { .. }),
    });
    if replaces_level_file && !moves_things && !protects_it {
        replace::keep_in_ring(&mut undoing.change, library, level)?;
    }
    // Switching the format rejects no content.
    if replaces_level_file && cause.verb != Verb::Convert {
        undoing.mark_copies_as_undone()?;
    }
    let is_no_level = level.path.ancestors().skip(1).any(|above| library.other_folder_at(above).is_some());
    let is_of_a_whole_level = |effect: &Effect| match effect {
        Effect::Place { path, .. } => *path == record.level && !is_no_level,
        other => matches!(other, Effect::Shelve { .. }),
    };
    if record.effects.iter().any(is_of_a_whole_level) {
        undoing.folder()?;
    } else {
        for (effect, entry) in effects_of(undoing.root(), logged)?.iter().rev() {
            undoing.file(effect, entry)?;
        }
    }
    undoing.note_return()?;
    if !undoing.change.has_work() {
        undoing.change.step("Mark it as undone; it changed no bytes", Action::Settle);
    }
    planner.warn_if_open(level, &mut undoing.change);
    Ok(undoing.change)
}

/// Whether `level` is the one that got its name in the rename of `record`.
fn is_the_renamed_level(library: &Library, level: &Level, record: &Record) -> Result<bool> {
    let now = renaming::likeness_of(level);
    let owner = library.owner_of(level);
    if let Some(then) = &record.likeness {
        return Ok(match (then.id.as_deref().and_then(LevelId::new), &owner.id) {
            (Some(then), Some(now)) => then == *now,
            _ => {
                (now.created.is_some() && now.created == then.created) || (now.hash.is_some() && now.hash == then.hash)
            }
        });
    }
    // An old record does not say. The backups that went along can, and so can a folder that is younger than it.
    let mut went_along = library.store.backups(&owner.folder)?;
    went_along.retain(|backup| backup.time <= record.time + TimeDelta::minutes(1));
    Ok(match went_along.iter().find_map(|backup| backup.provenance().id).zip(owner.id) {
        Some((then, now)) => then == now,
        // A file is created anew by each save that goes by rename.
        None => level.path.is_file() || now.created.is_none_or(|created| created <= record.time),
    })
}

struct Undoing<'a> {
    planner: &'a Planner<'a>,
    logged: &'a Logged,
    level: &'a Level,
    change: Change,
}

impl Undoing<'_> {
    fn root(&self) -> &Path {
        &self.planner.library.root.path
    }

    /// Those that came with a profile stay, as all snapshots do.
    fn is_an_autosave(&self, path: &StoredPath) -> bool {
        path.under(self.root()).starts_with(&self.planner.library.store.rings)
    }

    fn changed_since(&self, path: &Path) -> Error {
        let path = path.strip_prefix(self.root()).unwrap_or(path).display();
        let verb = &self.logged.record.verb;
        let level = self.level.called().word;
        Error::refused(format!(
            "{path} has changed since that {verb}, and undo never destroys later work. For older states, run: levelkeep history {level}"
        ))
    }

    /// What the user takes back must not return by itself, as the newest autosave.
    fn mark_copies_as_undone(&mut self) -> Result<()> {
        let library = self.planner.library;
        let owner = library.owner_of(self.level);
        let mark = {
            let level = owner.key();
            move |snapshot| Event::Undone { level: level.clone(), snapshot }
        };
        let own_copy = |copy: &Snapshot| {
            let is_it = |effect: &Effect| match effect {
                Effect::Snapshot { path, .. } => path.under(self.root()) == copy.path,
                _ => false,
            };
            self.logged.record.effects.iter().any(is_it)
        };
        let mut since = library.store.autosaves(&owner)?;
        since.retain(|copy| copy.time > self.logged.record.time && !own_copy(copy));
        // A later one that holds something else is work of its own.
        since.retain(|copy| match (copy.read(Role::Level, self.level.kind()), self.level.reading.file(Role::Level)) {
            (Some(copy), Some(file)) => copy.same_as(file),
            _ => copy.only.is_none(),
        });
        let newest = library.versions_in(&owner, &library.store)?.into_iter().find(|version| version.doubt.is_none());
        let is_its_result =
            |version: &Snapshot| version.time >= self.logged.record.time - TimeDelta::seconds(times::SLACK);
        if let Some(keeping) = library.keeping(self.level, Effort::Quick)?
            && !keeping.lacks_the_present()?
        {
            since.extend(newest.filter(is_its_result));
        }
        let events: Vec<_> = since.iter().map(|copy| mark(copy.id())).collect();
        self.change.remarks.push(library.ledger().remark(move |_| events.clone()));
        replace::mark_new_autosave(&mut self.change, library, mark);
        Ok(())
    }

    /// A level that comes back, or whose folder is only exchanged, keeps its past.
    fn note_return(&mut self) -> Result<()> {
        let library = self.planner.library;
        let record = &self.logged.record;
        let is_its = |backup: &Snapshot| {
            record.effects.iter().any(|effect| match effect {
                Effect::Shelve { backup: path, .. } | Effect::Snapshot { path, .. } => {
                    path.under(self.root()) == backup.path
                }
                _ => false,
            })
        };
        let backups = library.store.backups(&self.level.owner().folder)?;
        let Some(backup) = backups.iter().find(|backup| is_its(backup)) else { return Ok(()) };
        let owner = Owner { id: backup.provenance().id, ..self.level.owner() };
        if backup.was_put_away() {
            return folders::note_return(&mut self.change, library, &owner, backup.time, None);
        }
        if record.effects.iter().any(|effect| matches!(effect, Effect::Shelve { .. })) {
            self.change.remarks.push(library.ledger().remark(move |taken| {
                let id = taken.last().map(|backup| text::file_name(backup).into_owned());
                vec![Event::Returned(Return { level: owner.key(), resumes: id.clone(), after: id, root: None })]
            }));
        }
        Ok(())
    }

    /// Removes a folder or a file that a restore or a merge has put inside the level.
    fn remove_placed(&mut self, path: &Path, digest: Hash) -> Result<()> {
        if let Ok(file) = look::regular_file(path) {
            let hash = Hash::of_file(path).doing("read", path)?;
            let entry =
                tree::Item::file(StoredPath::top(), look::Stamp::of(&file), Some(hash), tree::Origin::Fresh).entry;
            if tree::digest(&[entry]) != digest {
                return Err(self.changed_since(path));
            }
            self.change.expects.push(Expectation::Bytes(path.to_owned(), hash));
            self.change.step(format!("Remove {}", text::file_name(path)), Action::Remove(path.to_owned()));
            return Ok(());
        }
        let tree = if path.is_dir() { Some(Tree::walk(path, &[])?.hashed(&Progress::default())?) } else { None };
        let tree = tree.filter(|tree| tree::digest(&tree.entries) == digest).ok_or_else(|| self.changed_since(path))?;
        for entry in tree.entries.iter().rev() {
            let path = entry.path.under(&tree.top);
            let says = format!("Remove {}", path.strip_prefix(&self.level.path).unwrap_or(&path).display());
            match entry.hash {
                Some(hash) => {
                    self.change.expects.push(Expectation::Bytes(path.clone(), hash));
                    self.change.step(says, Action::Remove(path));
                }
                None => self.change.step(says, Action::RemoveIfEmpty(path)),
            }
        }
        Ok(())
    }

    /// Whatever goes back into a folder makes it again, so only one that was empty needs a step.
    fn make_folder_again(&mut self, folder: &StoredPath) {
        let lies_inside = |effect: &Effect| match effect {
            Effect::File { path, .. } | Effect::RemoveIfEmpty { path } | Effect::Rename { from: path, .. } => {
                path != folder && path.as_path().starts_with(folder.as_path())
            }
            _ => false,
        };
        let path = folder.under(self.root());
        if !path.exists() && !self.logged.record.effects.iter().any(lies_inside) {
            let says = format!("Make the folder {} again", text::file_name(&path));
            self.change.step(says, Action::Place { path, items: vec![Item::folder(StoredPath::top())] });
        }
    }

    /// The file at `path` must have `hash`, or with none be absent, both now and at the commit.
    fn require(&mut self, path: PathBuf, hash: Option<Hash>) -> Result<()> {
        let holds = match hash {
            Some(_) => if_found(Hash::of_file(&path)).doing("read", &path)? == hash,
            None => !look::is_taken(&path).doing("read", &path)?,
        };
        if !holds {
            return Err(self.changed_since(&path));
        }
        self.change.expects.push(Expectation::file(&path, hash));
        Ok(())
    }

    fn file(&mut self, effect: &Effect, entry: &JournalEntry) -> Result<()> {
        match effect {
            Effect::File { path, slot, before, after } => {
                let path = path.under(self.root());
                self.require(path.clone(), *after)?;
                let name = text::file_name(&path).into_owned();
                let kept = entry.kept(*slot);
                if before.is_none() {
                    self.change.step(format!("Remove {name}"), Action::Remove(path));
                } else if if_found(Hash::of_file(&kept)).doing("read", &kept)? == *before {
                    let producer = Producer::Copy { from: kept.clone(), hash: *before };
                    self.change.step(
                        format!("Put back the earlier {name}"),
                        Action::Write { path, producer, succeeds: Some(kept) },
                    );
                } else {
                    return Err(Error::refused(format!(
                        "the journal's copy of {name}, {}, is damaged or gone. Look among the level's snapshots instead",
                        kept.display()
                    )));
                }
            }
            Effect::Rename { from, to, hash } => {
                let (from, to) = (from.under(self.root()), to.under(self.root()));
                if !look::is_taken(&to).doing("read", &to)? || look::is_taken_exactly(&from).doing("read", &from)? {
                    return Err(self.changed_since(&to));
                }
                if hash.is_some() {
                    self.require(to.clone(), *hash)?;
                }
                let [new, old] = [&to, &from].map(|path| {
                    path.strip_prefix(&self.level.path)
                        .unwrap_or(path.file_name().map_or(path, Path::new))
                        .display()
                        .to_string()
                });
                self.change.step(format!("Rename {new} back to {old}"), Action::Rename { from: to, to: from });
            }
            Effect::Place { path, .. } if self.is_an_autosave(path) => {}
            Effect::Place { path, digest, .. } => self.remove_placed(&path.under(self.root()), *digest)?,
            Effect::RemoveIfEmpty { path } => self.make_folder_again(path),
            // Snapshots stay.
            _ => {}
        }
        Ok(())
    }

    /// The files that came in beside a level which is one file, unless shelving it takes them.
    fn remove_what_came_along(&mut self) {
        for effect in &self.logged.record.effects {
            let Effect::File { path, before: None, .. } = effect else { continue };
            let path = path.under(self.root());
            let removes_it = |step: &crate::disk::Step| matches!(&step.action, Action::Remove(own) if *own == path);
            if !self.change.steps.iter().any(removes_it) {
                self.change.step(format!("Remove {}", text::file_name(&path)), Action::Remove(path));
            }
        }
    }

    /// Takes back a copy, a delete or the restore of a backup.
    fn folder(&mut self) -> Result<()> {
        let library = self.planner.library;
        let level = self.level;
        let is_carried = |name: &&str| {
            self.logged
                .record
                .effects
                .iter()
                .any(|effect| matches!(effect, Effect::Carry { name: own, .. } if own.as_path() == *name))
        };
        let staying: Vec<_> = folders::staying_in(level).into_iter().filter(is_carried).collect();
        let as_it_was = |path: &Path, digest: Hash| -> Result<Option<Tree>> {
            if !path.exists() {
                return Ok(None);
            }
            let tree = Tree::without(&staying, path, &[])?.hashed(&Progress::default())?;
            Ok(if tree::digest(&tree.entries) == digest { Some(tree) } else { None })
        };
        let mut was_placed = false;
        let mut earlier = None;
        for effect in &self.logged.record.effects {
            match effect {
                Effect::File { before: Some(_), after: None, .. } if self.logged.record.undoes.is_some() => {
                    self.file(effect, &self.logged.entry)?
                }
                Effect::File { path, after, .. } => self.require(path.under(self.root()), *after)?,
                Effect::Place { path, .. } if self.is_an_autosave(path) => {}
                Effect::Place { path, digest, .. } => {
                    let path = path.under(self.root());
                    let tree = as_it_was(&path, *digest)?.ok_or_else(|| self.changed_since(&path))?;
                    self.change.expects.push(Expectation::Tree(tree));
                    was_placed = true;
                    // One archive's levels came together, and go together.
                    if path != level.path {
                        folders::shelve(&mut self.change, library, &library.open(&path), UNDONE)?;
                    }
                }
                Effect::Shelve { path, backup, digest, .. } => {
                    let gone = || {
                        Error::refused(format!(
                            "the backup {backup}, which held the level as it was, has changed or was pruned. Run: levelkeep history --deleted"
                        ))
                    };
                    let tree = as_it_was(&backup.under(self.root()), *digest)?.ok_or_else(gone)?;
                    let path = path.under(self.root());
                    if path == level.path {
                        earlier = Some(tree);
                    } else {
                        self.require(path.clone(), None)?;
                        let says = format!("Copy {} back into its place", text::file_name(&path));
                        self.change.step(says, Action::Place { path, items: tree.copies() });
                    }
                }
                _ => {}
            }
        }
        if earlier.is_none() && !was_placed {
            return Ok(());
        }
        let Some(earlier) = earlier else {
            folders::shelve(&mut self.change, library, level, UNDONE)?;
            self.remove_what_came_along();
            return Ok(());
        };
        let says =
            format!("Copy {} ({}) back into its place", text::file_name(&earlier.top), folders::describe(&earlier));
        if was_placed {
            return folders::swap(&mut self.change, library, level, earlier.copies(), &staying, UNDONE, says);
        }
        self.require(level.path.clone(), None)?;
        self.change.step(says, Action::Place { path: level.path.clone(), items: earlier.copies() });
        Ok(())
    }
}
