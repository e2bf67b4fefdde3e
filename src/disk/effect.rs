//! The renames that commit a change. Each can be recognised as done, and taken back, after a crash.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::look::{self, Hash};
use super::swap::{self, Swap};
use super::tree::{self, Tree};
use super::workspace::Workspace;
use super::{Progress, StoredPath, changed_meanwhile, sys};
use crate::base::error::{IoContext, Result, if_found};
use crate::base::text;

/// Stored in the journal: a change to these fields needs a new version there.
/// A `slot` numbers a staging name beside `path`, and the kept copy of what is replaced.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Effect {
    /// A file is created, replaced or removed.
    File {
        path: StoredPath,
        slot: usize,
        before: Option<Hash>,
        after: Option<Hash>,
    },
    /// With the `hash` of a file, but not of a folder or a link.
    Rename {
        from: StoredPath,
        to: StoredPath,
        hash: Option<Hash>,
    },
    RemoveIfEmpty {
        path: StoredPath,
    },
    /// A staged folder becomes a level.
    Place {
        path: StoredPath,
        slot: usize,
        digest: Hash,
    },
    /// A level's folder becomes `backup`. With a `slot`, a copy did, and the folder is thrown away.
    Shelve {
        path: StoredPath,
        backup: StoredPath,
        slot: Option<usize>,
        digest: Hash,
        /// The digest of the folder itself, in which a link is a link.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seen: Option<Hash>,
    },
    /// Something in a level's folder moves into the staged folder that will take its place.
    Carry {
        path: StoredPath,
        slot: usize,
        name: StoredPath,
    },
    /// A staged autosave, backup or manifest gets its name.
    Snapshot {
        path: StoredPath,
        slot: usize,
    },
    /// A snapshot gets a staging name, under which it is deleted.
    Discard {
        path: StoredPath,
        slot: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Pending,
    /// Not done, and someone has since changed what it would replace.
    Blocked,
    Done,
    /// Done, and someone has since built on it.
    Overtaken,
}

fn is_taken(path: &Path) -> Result<bool> {
    look::is_taken(path).doing("read", path)
}

impl Effect {
    /// What is renamed to what. For a removal, only the second means anything.
    fn route(&self, workspace: &Workspace) -> (PathBuf, PathBuf) {
        let at = |path: &StoredPath| path.under(&workspace.root);
        let real = |path| look::through_links(&at(path));
        match self {
            Self::File { path, slot, .. } | Self::Place { path, slot, .. } | Self::Snapshot { path, slot } => {
                (workspace.beside(path, *slot), real(path))
            }
            Self::Shelve { path, slot: Some(slot), .. } | Self::Discard { path, slot } => {
                (real(path), workspace.beside(path, *slot))
            }
            Self::Shelve { path: from, backup: to, slot: None, .. } | Self::Rename { from, to, .. } => {
                (at(from), at(to))
            }
            Self::RemoveIfEmpty { path } => (at(path), at(path)),
            Self::Carry { path, slot, name } => (name.under(&real(path)), name.under(&workspace.beside(path, *slot))),
        }
    }

    /// Whether everything before it must be on the disk first.
    fn takes_away(&self) -> bool {
        matches!(self, Self::File { after: None, .. } | Self::Shelve { .. })
    }

    fn swap(&self, workspace: &Workspace) -> Option<Swap> {
        let Self::File { slot, before, after, .. } = *self else { return None };
        let (staged, path) = self.route(workspace);
        Some(Swap { path, staged, kept: workspace.kept(slot), before, after })
    }

    fn apply(&self, workspace: &Workspace) -> Result<()> {
        if let Some(swap) = self.swap(workspace) {
            return swap.take();
        }
        let (from, to) = self.route(workspace);
        match self {
            Self::RemoveIfEmpty { .. } => sys::remove_if_empty(&to),
            _ => rename_to_free_name(&from, &to, workspace),
        }
    }

    /// Once it is applied: fails unless what it took away is what the plan saw.
    fn look(&self, workspace: &Workspace) -> Result<()> {
        if let Some(swap) = self.swap(workspace) {
            return swap.look();
        }
        let (from, to) = self.route(workspace);
        let is_as_seen = match *self {
            Self::Rename { hash: Some(hash), .. } => Hash::of_file(&to).doing("read", &to)? == hash,
            Self::Shelve { seen: Some(seen), .. } => digest_of(&to, &[])? == seen,
            _ => true,
        };
        if is_as_seen { Ok(()) } else { Err(changed_meanwhile(&from)) }
    }

    fn revert(&self, siblings: &[Self], workspace: &Workspace) -> Result<()> {
        if let Some(swap) = self.swap(workspace) {
            return swap.revert();
        }
        let (from, to) = self.route(workspace);
        if let Self::RemoveIfEmpty { .. } = self {
            return sys::create_folders_in(&workspace.root, &to).map(drop);
        }
        rename_to_free_name(&to, &from, workspace)?;
        // A staged folder is cleared away, so one that has been saved into stays in its place.
        if let Self::Place { digest, .. } = self
            && digest_of(&from, siblings)? != *digest
        {
            rename_to_free_name(&from, &to, workspace)?;
            return Err(changed_meanwhile(&to));
        }
        Ok(())
    }

    /// How far this has come, given that every effect before it is done.
    fn state(&self, workspace: &Workspace) -> Result<State> {
        let (from, to) = self.route(workspace);
        let present = |path: &Path| match self {
            Self::Rename { .. } => look::is_taken_exactly(path).doing("read", path),
            _ => is_taken(path),
        };
        Ok(match (self, present(&from)?, present(&to)?) {
            (Self::File { before, after, .. }, ..) => {
                let hash_at = |path: &Path| if_found(Hash::of_file(path)).doing("read", path);
                match hash_at(&to)? {
                    now if now == *after => State::Done,
                    now if now == *before => State::Pending,
                    // A later effect has its whole folder away.
                    None if !to.parent().is_some_and(Path::is_dir) => State::Done,
                    _ if after.is_none() || hash_at(&from)? == *after => State::Blocked,
                    _ => State::Overtaken,
                }
            }
            // The staged folder has its place, or else someone has made the name again.
            (Self::Carry { .. }, _, false) if !to.parent().is_some_and(Path::is_dir) => State::Done,
            (Self::Carry { .. }, true, true) => State::Overtaken,
            (Self::RemoveIfEmpty { .. }, true, _) => State::Pending,
            (Self::RemoveIfEmpty { .. }, false, _) => State::Done,
            // Its old name is in use again, by the next effect or by someone else.
            (Self::Shelve { .. }, true, true) => State::Overtaken,
            (Self::Place { .. }, false, true) => State::Overtaken,
            (_, true, false) => State::Pending,
            (_, false, true) => State::Done,
            (_, true, true) | (_, false, false) => State::Blocked,
        })
    }
}

/// Of what lies at `top`, without what one of `effects` has carried into it.
fn digest_of(top: &Path, effects: &[Effect]) -> Result<Hash> {
    let mut tree = Tree::walk(top, &[])?;
    for effect in effects {
        if let Effect::Carry { name, .. } = effect {
            tree.entries.retain(|entry| !entry.path.as_path().starts_with(name.as_path()));
        }
    }
    Ok(tree::digest(&tree.hashed(&Progress::default())?.entries))
}

/// What a [`Effect::Shelve`] of this folder expects to have taken.
pub fn seen_of(folder: &Tree) -> Result<Hash> {
    Ok(tree::digest(&Tree::without(&folder.left_out, &folder.top, &[])?.hashed(&Progress::default())?.entries))
}

fn rename_to_free_name(from: &Path, to: &Path, workspace: &Workspace) -> Result<()> {
    if let Some(parent) = to.parent() {
        sys::create_folders_in(&workspace.root, parent)?;
    }
    let is_renamed = sys::rename_new(from, to)?;
    let respells = text::fold(&from.to_string_lossy()) == text::fold(&to.to_string_lossy());
    if respells && !look::is_taken_exactly(to).doing("read", to)? {
        return respell(from, to);
    }
    if is_renamed { Ok(()) } else { Err(changed_meanwhile(to)) }
}

/// Where case is ignored, a file seems to be in the way of its own new spelling, or to have it already.
fn respell(from: &Path, to: &Path) -> Result<()> {
    sys::rename(from, to)?;
    if look::is_taken_exactly(to).doing("read", to)? {
        return Ok(());
    }
    // Some disks report that as done, and do nothing. The name between is a visible one, should a crash leave it.
    let between = to.with_file_name(format!("renaming {}", text::file_name(to)));
    if !sys::rename_new(from, &between)? {
        return Err(changed_meanwhile(&between));
    }
    let renamed = sys::rename(&between, to);
    if renamed.is_err() {
        sys::rename_new(&between, from)?;
    }
    renamed
}

/// The folders whose entries have changed and are not yet synced.
#[derive(Default)]
struct Unsynced(BTreeSet<PathBuf>);

impl Unsynced {
    fn add(&mut self, effect: &Effect, workspace: &Workspace) {
        let (from, to) = effect.route(workspace);
        self.0.extend([from.parent(), to.parent()].into_iter().flatten().map(Path::to_owned));
    }

    fn sync(&mut self) -> Result<()> {
        std::mem::take(&mut self.0)
            .iter()
            .filter(|folder| folder.is_dir())
            .try_for_each(|folder| sys::sync_folder(folder))
    }
}

/// Applies `effects` in order, and counts in `done` those that took place.
pub fn apply(effects: &[Effect], workspace: &Workspace, done: &mut usize) -> Result<()> {
    let mut unsynced = Unsynced::default();
    let mut was_taking_away = false;
    for effect in effects {
        if effect.takes_away() && !was_taking_away {
            unsynced.sync()?;
        }
        was_taking_away = effect.takes_away();
        effect.apply(workspace)?;
        *done += 1;
        unsynced.add(effect, workspace);
        effect.look(workspace)?;
    }
    unsynced.sync()
}

/// Fails if a file that `effects` removed has been saved anew. Beside its successor, one would hide the other.
pub fn confirm_removals(effects: &[Effect], workspace: &Workspace) -> Result<()> {
    for swap in effects.iter().filter_map(|effect| effect.swap(workspace)) {
        if swap.after.is_none() && look::is_taken(&swap.path).doing("read", &swap.path)? {
            return Err(changed_meanwhile(&swap.path));
        }
    }
    Ok(())
}

/// Takes back the first `done` of `effects`.
pub fn roll_back(effects: &[Effect], done: usize, workspace: &Workspace, notes: &mut Vec<String>) -> Result<()> {
    fill_vacancies(effects, workspace)?;
    revert(&effects[..done], workspace)?;
    clear(effects, workspace, notes)
}

fn revert(effects: &[Effect], workspace: &Workspace) -> Result<()> {
    let mut unsynced = Unsynced::default();
    for effect in effects.iter().rev() {
        effect.revert(effects, workspace)?;
        unsynced.add(effect, workspace);
    }
    unsynced.sync()
}

fn fill_vacancies(effects: &[Effect], workspace: &Workspace) -> Result<()> {
    effects.iter().filter_map(|effect| effect.swap(workspace)).try_for_each(|swap| swap.fill_vacancy())
}

/// Moves every save out from under the staging names, which are about to be cleared away.
fn clear(effects: &[Effect], workspace: &Workspace, notes: &mut Vec<String>) -> Result<()> {
    for effect in effects {
        if let Some(swap) = effect.swap(workspace) {
            swap.clear(notes)?;
        }
        let (folder, taken) = effect.route(workspace);
        if let Effect::Shelve { slot: Some(_), seen: Some(seen), .. } = effect
            && taken.exists()
            && digest_of(&taken, &[])? != *seen
        {
            notes.push(swap::keep_beside(&taken, &folder)?);
        }
    }
    Ok(())
}

pub enum Settled {
    Finished,
    RolledBack,
}

/// Makes a change that was cut off wholly old or wholly new.
///
/// It goes back, unless it was complete or someone has already saved over its result: going back
/// would then hide or replace that work.
pub fn settle(effects: &[Effect], workspace: &Workspace, notes: &mut Vec<String>) -> Result<Settled> {
    fill_vacancies(effects, workspace)?;
    let mut done = 0;
    let mut overtaken = false;
    for effect in effects {
        match effect.state(workspace)? {
            State::Done => {}
            State::Overtaken => overtaken = true,
            State::Pending | State::Blocked => break,
        }
        done += 1;
    }
    if done < effects.len() && !overtaken {
        return roll_back(effects, done, workspace, notes).map(|()| Settled::RolledBack);
    }
    clear(effects, workspace, notes)?;
    let mut unsynced = Unsynced::default();
    for effect in effects[..done].iter() {
        unsynced.add(effect, workspace);
    }
    unsynced.sync()?;
    for (index, effect) in effects.iter().enumerate().skip(done) {
        if effect.state(workspace)? == State::Blocked {
            // The staged folder is about to be cleared away, and holds the only copy of what was carried.
            let carried: Vec<_> = effects[..index]
                .iter()
                .filter(|effect| matches!(effect, Effect::Carry { .. }) && effect.route(workspace).1.exists())
                .cloned()
                .collect();
            revert(&carried, workspace)?;
            break;
        }
        let effect = std::slice::from_ref(effect);
        let mut done = 0;
        if let Err(error) = apply(effect, workspace, &mut done) {
            roll_back(effect, done, workspace, notes)?;
            return Err(error);
        }
    }
    Ok(Settled::Finished)
}
