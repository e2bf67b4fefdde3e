//! `undo` and `log`: the journal read back, and its newest change taken back byte for byte.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::planner::Planner;
use super::{folders, replace};
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::text;
use crate::disk::journal::{self, Entry, Record};
use crate::disk::look::{self, Hash};
use crate::disk::tree::{self, Tree};
use crate::disk::{Action, Change, Effect, Expectation, Plan, Producer, Progress, Undo};
use crate::history::backups::UNDONE;
use crate::kinds::{Code, Role};
use crate::library::{Level, Library};

pub struct Logged {
    pub entry: Entry,
    pub record: Record,
    pub is_undone: bool,
}

/// The journal, newest first, for the whole root or for the level at `level`. It is read as it is walked.
pub fn log(library: &Library, level: Option<&Path>) -> Result<impl Iterator<Item = Result<Logged>>> {
    let mut undone = HashSet::new();
    let logged = journal::entries(&library.root.path)?.into_iter().rev().filter_map(move |entry| {
        let logged = entry.record().transpose()?.map(|record| {
            undone.extend(record.undoes.clone());
            Logged { is_undone: undone.contains(&entry.name), entry, record }
        });
        Some(logged)
    });
    Ok(logged.filter(move |logged| match (logged, level) {
        (Ok(logged), Some(level)) => logged.record.level.under(&library.root.path) == level,
        _ => true,
    }))
}

pub(super) fn plan(planner: &Planner, level: Option<&Path>) -> Result<Plan> {
    let mut batch: Vec<Logged> = Vec::new();
    for logged in log(planner.library, level)? {
        let logged = logged?;
        if batch.first().is_some_and(|first| first.entry.batch != logged.entry.batch) {
            break;
        }
        batch.extend(Some(logged).filter(|logged| !logged.is_undone && logged.record.undoes.is_none()));
    }
    batch.sort_by(|a, b| a.record.level.cmp(&b.record.level));
    let path = |logged: &Logged| logged.record.level.under(&planner.library.root.path);
    Ok(planner.plan(
        "undo",
        planner.each(&batch, path, |logged| change(planner, logged, &planner.library.open(&path(logged))))?,
    ))
}

fn change(planner: &Planner, logged: &Logged, level: &Level) -> Result<Change> {
    let (library, record) = (planner.library, &logged.record);
    let summary = format!("Undo the {} ({}): {}", record.verb, library.clock.age(record.time), record.summary);
    let mut undoing = Undoing {
        planner,
        logged,
        level,
        change: Change { undo: Undo::Of(logged.entry.name.clone()), ..Change::new(&level.path, summary) },
    };
    level.refuse_if(&[Code::ReadOnly])?;
    let moves_things = record.effects.iter().any(|effect| matches!(effect, Effect::Rename { .. }));
    let level_file = level.reading.file(Role::Level).map(|file| &file.path);
    let replaces_level_file = record.effects.iter().any(|effect| match effect {
        Effect::File { path, .. } => Some(&path.under(&library.root.path)) == level_file,
        other => matches!(other, Effect::Shelve { .. }),
    });
    if replaces_level_file && !moves_things {
        replace::keep_in_ring(&mut undoing.change, library, level)?;
    }
    if record.effects.iter().any(|effect| matches!(effect, Effect::Place { .. } | Effect::Shelve { .. })) {
        undoing.folder()?;
    } else {
        record.effects.iter().rev().try_for_each(|effect| undoing.file(effect))?;
    }
    if !undoing.change.has_work() {
        undoing.change.step("Mark it as undone; it changed no bytes", Action::Settle);
    }
    planner.warn_if_open(level, &mut undoing.change);
    Ok(undoing.change)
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

    fn changed_since(&self, path: &Path) -> Error {
        let (path, verb) = (path.strip_prefix(self.root()).unwrap_or(path).display(), &self.logged.record.verb);
        let level = text::level_word(&self.level.folder());
        Error::refused(format!(
            "{path} has changed since that {verb}, and undo never destroys later work. For older states, run: levelkeep history {level}"
        ))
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
        self.change.expects.push(
            hash.map_or_else(|| Expectation::Absent(path.clone()), |hash| Expectation::Bytes(path.clone(), hash)),
        );
        Ok(())
    }

    fn file(&mut self, effect: &Effect) -> Result<()> {
        match effect {
            Effect::File { path, slot, before, after } => {
                let path = path.under(self.root());
                self.require(path.clone(), *after)?;
                let (name, kept) = (text::file_name(&path).into_owned(), self.logged.entry.kept(*slot));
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
                hash.map(|hash| self.require(to.clone(), Some(hash))).transpose()?;
                let [new, old] = [&to, &from].map(|path| {
                    path.strip_prefix(&self.level.path)
                        .unwrap_or(path.file_name().map_or(path, Path::new))
                        .display()
                        .to_string()
                });
                self.change.step(format!("Rename {new} back to {old}"), Action::Rename { from: to, to: from });
            }
            // Renaming into a folder makes it again, and snapshots stay.
            _ => {}
        }
        Ok(())
    }

    /// Takes back a copy, a delete or the restore of a backup.
    fn folder(&mut self) -> Result<()> {
        let (library, level) = (self.planner.library, self.level);
        let as_it_was = |path: &Path, digest: Hash| -> Result<Option<Tree>> {
            let tree = path.exists().then(|| Tree::walk(path, &[])?.hashed(&Progress::default())).transpose()?;
            Ok(tree.filter(|tree| tree::digest(&tree.entries) == digest))
        };
        let (mut was_placed, mut earlier) = (false, None);
        for effect in &self.logged.record.effects {
            match effect {
                Effect::File { path, after, .. } => self.require(path.under(self.root()), *after)?,
                Effect::Place { digest, .. } => {
                    let tree = as_it_was(&level.path, *digest)?.ok_or_else(|| self.changed_since(&level.path))?;
                    self.change.expects.push(Expectation::Tree(tree));
                    was_placed = true;
                }
                Effect::Shelve { backup, digest, .. } => {
                    let gone = || {
                        Error::refused(format!(
                            "the backup {backup}, which held the level as it was, has changed or was pruned. Run: levelkeep history --deleted"
                        ))
                    };
                    earlier = Some(as_it_was(&backup.under(self.root()), *digest)?.ok_or_else(gone)?);
                }
                _ => {}
            }
        }
        let Some(earlier) = earlier else { return folders::shelve(&mut self.change, library, level, UNDONE) };
        let says =
            format!("Copy {} ({}) back into its place", text::file_name(&earlier.top), folders::describe(&earlier));
        if was_placed {
            return folders::swap(&mut self.change, library, level, earlier.copies(), UNDONE, says);
        }
        self.require(level.path.clone(), None)?;
        self.change.step(says, Action::Place { path: level.path.clone(), items: earlier.copies() });
        Ok(())
    }
}
