//! One level's change: stage, verify, lock, confirm, declare, take, look, sync, rotate.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::journal::{self, Record};
use super::lock::Lock;
use super::look::{self, Hash, Stamp};
use super::tree::{self, Tree, TreeEntry};
use super::workspace::Workspace;
use super::{
    Action, Change, Dated, Effect, Expectation, Outcome, Plan, Producer, Progress, Rotation, StoredPath, Undo,
    changed_meanwhile, discard, effect, late, stage, sys,
};
use crate::base::clock::Clock;
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::{platform, text};

pub const MANIFEST_ENDING: &str = ".manifest";

/// The paths that an action needs a staging name beside.
fn staging_places(action: &Action) -> Vec<PathBuf> {
    let within = |dated: &Dated| dated.folder.join("new");
    match action {
        Action::Write { path, .. } | Action::Remove(path) | Action::Place { path, .. } => vec![path.clone()],
        Action::Autosave { dated, .. } => vec![within(dated)],
        Action::Backup { dated, .. } => vec![within(dated), within(dated)],
        Action::Shelve { dated, tree, .. } => vec![within(dated), within(dated), tree.top.clone()],
        Action::Discard(paths) => paths.clone(),
        Action::Spool { beside, .. } => vec![beside.clone()],
        Action::Rename { .. }
        | Action::RemoveIfEmpty(_)
        | Action::Publish(_)
        | Action::Task(_)
        | Action::Settle
        | Action::Remark => Vec::new(),
    }
}

/// The staging slots of an action that takes a snapshot, in the order of [`staging_places`].
struct SnapshotSlots {
    /// The autosave itself, or a backup's manifest. Its own time tells the time zone of the snapshot's name.
    dated: usize,
    /// The backup's folder.
    copy: usize,
    /// A shelved folder that was copied, while it is thrown away.
    discarded: usize,
    /// The next action's, which places a folder where the shelved one was.
    successor: usize,
}

impl SnapshotSlots {
    fn starting_at(first: usize) -> Self {
        Self { dated: first, copy: first + 1, discarded: first + 2, successor: first + 3 }
    }
}

/// What staging one action learned.
#[derive(Default)]
struct Staged {
    /// Of the new file, or the digest of the new tree.
    hash: Option<Hash>,
    /// A shelved folder was copied, since it cannot simply be moved.
    copied: bool,
    /// The digest of a shelved folder itself.
    seen: Option<Hash>,
}

pub struct Transaction<'a> {
    pub plan: &'a Plan,
    pub change: &'a Change,
    /// That change, and those that are joined to it.
    pub joint: &'a [Change],
    pub clock: Clock,
    pub progress: &'a Progress,
    pub batch: &'a mut Option<u64>,
    pub outcome: &'a mut Outcome,
}

impl Transaction<'_> {
    pub fn run(mut self) -> Result<()> {
        self.progress.go_on()?;
        let mut slots = Vec::new();
        let mut actions = Vec::new();
        for step in self.joint.iter().flat_map(|change| &change.steps) {
            actions.push((&step.action, slots.len()));
            for place in staging_places(&step.action) {
                slots.push(self.stored(&place)?);
            }
        }
        let workspace = self.lock()?.open_workspace(&self.plan.root, slots)?;
        let mut new_folders = Vec::new();
        let result = workspace.make_room(&mut new_folders).and_then(|()| self.stage_and_commit(&actions, &workspace));
        let mut cleared = workspace.close();
        if result.is_err() && cleared.is_ok() {
            cleared = new_folders.iter().rev().try_for_each(|folder| sys::remove_if_empty(folder));
        }
        if let Err(error) = cleared {
            self.outcome.notes.push(format!("The next change clears what is left over: {error}."));
        }
        result
    }

    fn lock(&mut self) -> Result<Lock> {
        Lock::take(&self.plan.root, self.progress, &mut self.outcome.notes)
    }

    fn stored(&self, path: &Path) -> Result<StoredPath> {
        StoredPath::within(&self.plan.root, path)
    }

    fn stage_and_commit(&mut self, actions: &[(&Action, usize)], workspace: &Workspace) -> Result<()> {
        let progress = self.progress;
        let mut spool = None;
        if let Some((Action::Spool { feed, .. }, slot)) = actions.first() {
            stage::spool(feed, spool.insert(workspace.staged(*slot)), progress)?;
        }
        let stage =
            |(action, slot): &(&Action, usize)| stage_action(action, *slot, workspace, spool.as_deref(), progress);
        let staged = match actions {
            [only] => vec![stage(only)?],
            _ => actions.par_iter().map(stage).collect::<Result<_>>()?,
        };
        let _lock = self.lock()?;
        // The last moment at which cancelling leaves no trace.
        progress.go_on()?;
        sys::create_folder(&workspace.folder())?;
        let mut effects = Vec::new();
        let mut snapshots = Vec::new();
        for ((action, slot), staged) in actions.iter().zip(staged) {
            let snapshot = self.add_effects(action, *slot, &staged, workspace, &mut effects)?;
            if let Some(path) = snapshot {
                snapshots.push((*action, path));
            }
        }
        self.confirm(&effects)?;
        self.commit(effects, workspace)?;
        self.outcome.applied = true;
        for (action, path) in snapshots {
            if let Action::Autosave { rotate, .. } = action {
                let removed = match rotate(&path) {
                    Ok(Rotation::Remove(old)) => {
                        old.iter().try_for_each(|copy| discard::discard(copy, &mut self.outcome.notes))
                    }
                    Ok(Rotation::Held(reason)) => {
                        self.outcome.notes.push(reason);
                        Ok(())
                    }
                    Err(error) => Err(error),
                };
                if let Err(error) = removed {
                    self.outcome.notes.push(format!("No old autosave was removed: {error}."));
                }
            }
            self.outcome.snapshots.push(path);
        }
        Ok(())
    }

    /// Holds the files to the plan. It comes after `effects` have noted what they expect to take, so that a save
    /// is seen either here or by them.
    fn confirm(&self, effects: &[Effect]) -> Result<()> {
        let mut noted = std::collections::HashMap::new();
        for effect in effects {
            if let Effect::File { path, before, .. } = effect {
                noted.insert(path.under(&self.plan.root), *before);
            }
        }
        self.joint.par_iter().flat_map(|change| &change.expects).try_for_each(|expectation| match expectation {
            Expectation::Bytes(path, hash) if noted.get(path) == Some(&Some(*hash)) => Ok(()),
            Expectation::Bytes(path, _) if noted.contains_key(path) => Err(changed_meanwhile(path)),
            other => other.confirm(),
        })
    }

    /// Under the lock: chooses dated names and keeps what will be replaced. Returns a new snapshot's path.
    fn add_effects(
        &self,
        action: &Action,
        slot: usize,
        staged: &Staged,
        workspace: &Workspace,
        effects: &mut Vec<Effect>,
    ) -> Result<Option<PathBuf>> {
        let digest = || staged.hash.expect("a staged tree has a digest");
        match action {
            Action::Write { path, .. } | Action::Remove(path) => {
                let before = keep(path, &workspace.kept(slot))?;
                if before != staged.hash {
                    effects.push(Effect::File { path: self.stored(path)?, slot, before, after: staged.hash });
                }
            }
            Action::Rename { from, to } => {
                let old = if_found(from.symlink_metadata()).doing("read", from)?;
                let is_file = old.ok_or_else(|| changed_meanwhile(from))?.is_file();
                let hash = if is_file { Some(Hash::of_file(from).doing("read", from)?) } else { None };
                effects.push(Effect::Rename { from: self.stored(from)?, to: self.stored(to)?, hash });
            }
            Action::RemoveIfEmpty(path) => effects.push(Effect::RemoveIfEmpty { path: self.stored(path)? }),
            Action::Place { path, .. } => {
                effects.push(Effect::Place { path: self.stored(path)?, slot, digest: digest() })
            }
            Action::Discard(paths) => {
                for (path, slot) in paths.iter().zip(slot..) {
                    effects.push(Effect::Discard { path: self.stored(path)?, slot });
                }
            }
            Action::Spool { .. } | Action::Publish(_) | Action::Task(_) | Action::Settle | Action::Remark => {}
            Action::Autosave { dated, .. } | Action::Backup { dated, .. } | Action::Shelve { dated, .. } => {
                let (mut name, time) = (dated.choose)()?;
                let path = dated.folder.join(&name);
                let slots = SnapshotSlots::starting_at(slot);
                // Its bytes are synced already, and without the time its name will do.
                sys::set_attributes(&workspace.staged(slots.dated), Some(time.into()), None)?;
                if !matches!(action, Action::Autosave { .. }) {
                    name.push(MANIFEST_ENDING);
                }
                effects.push(Effect::Snapshot { path: self.stored(&dated.folder.join(name))?, slot: slots.dated });
                if staged.copied || matches!(action, Action::Backup { .. }) {
                    effects.push(Effect::Snapshot { path: self.stored(&path)?, slot: slots.copy });
                }
                if let Action::Shelve { tree, .. } = action {
                    for name in &tree.left_out {
                        effects.push(Effect::Carry {
                            path: self.stored(&tree.top)?,
                            slot: slots.successor,
                            name: StoredPath::within(&tree.top, &tree.top.join(name))?,
                        });
                    }
                    let backup = self.stored(&path)?;
                    let slot = if staged.copied { Some(slots.discarded) } else { None };
                    let path = self.stored(&tree.top)?;
                    effects.push(Effect::Shelve { path, backup, slot, digest: digest(), seen: staged.seen });
                }
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn commit(&mut self, effects: Vec<Effect>, workspace: &Workspace) -> Result<()> {
        let Self { plan, change, .. } = *self;
        if change.undo == Undo::NotNeeded && effects.len() <= 1 {
            // One rename is atomic by itself.
            return effect::apply(&effects, workspace, &mut 0);
        }
        if change.undo != Undo::NotNeeded && self.batch.is_none() {
            *self.batch = Some(journal::next_batch(&plan.root)?);
        }
        let record = Record {
            version: journal::VERSION,
            batch: if change.undo == Undo::NotNeeded { None } else { *self.batch },
            time: self.clock.now(),
            verb: plan.verb.clone(),
            // A backup on another disk is of a level outside the root that it writes to.
            level: self.stored(&change.level).or_else(|_| self.stored(&plan.root.join(change.folder())))?,
            summary: self.joint.iter().map(|change| &change.summary[..]).collect::<Vec<_>>().join("; "),
            name: change.name.clone(),
            forgets: change.forgets.clone(),
            undoes: if let Undo::Of(entry) = &change.undo { Some(entry.clone()) } else { None },
            continues: if let Undo::With(entry) = &change.undo { Some(entry.clone()) } else { None },
            likeness: change.likeness.clone(),
            effects,
        };
        self.outcome.entry = record.batch.map(|batch| journal::entry_name(batch, workspace));
        let mut done = 0;
        let stamps = new_stamps(&record.effects, workspace);
        let committed = record
            .declare(workspace)
            .and_then(|()| effect::apply(&record.effects, workspace, &mut done))
            .and_then(|()| look_again(&record, workspace))
            .and_then(|()| journal::commit(&record, workspace));
        if let Err(error) = committed {
            let rolled_back = effect::roll_back(&record.effects, done, workspace, &mut self.outcome.notes);
            return Err(match rolled_back.and_then(|()| workspace.withdraw()) {
                Ok(()) => error,
                Err(_) => Error::refused(format!("{error}. The change was cut off halfway. Run: levelkeep repair")),
            });
        }
        for (path, stamp) in stamps {
            if path.metadata().is_ok_and(|now| Stamp::of(&now) != stamp) {
                self.outcome.notes.push(format!(
                    "Another program saved {} just after this change. That save is what the level holds now.",
                    text::file_name(&path)
                ));
            }
        }
        self.outcome.time = Some(record.time);
        for effect in &record.effects {
            if let Effect::File { path, .. } | Effect::Place { path, .. } | Effect::Rename { to: path, .. } = effect {
                self.outcome.written.push(path.under(&plan.root));
            }
        }
        Ok(())
    }
}

/// Each file that `effects` will write, as it is staged.
fn new_stamps(effects: &[Effect], workspace: &Workspace) -> Vec<(PathBuf, Stamp)> {
    let mut stamps = Vec::new();
    for effect in effects {
        if let Effect::File { path, slot, after: Some(_), .. } = effect
            && let Ok(staged) = workspace.staged(*slot).metadata()
        {
            stamps.push((path.under(&workspace.root), Stamp::of(&staged)));
        }
    }
    stamps
}

/// The syncs took a while, in which a program may have saved to a file that is no longer the level's.
fn look_again(record: &Record, workspace: &Workspace) -> Result<()> {
    effect::confirm_removals(&record.effects, workspace)?;
    match late::in_folder(&workspace.root, record, &workspace.folder()).first() {
        Some(save) => Err(changed_meanwhile(&save.document)),
        None => Ok(()),
    }
}

/// Puts the file at `path`, if there is one, into the journal. Returns its hash.
fn keep(path: &Path, kept: &Path) -> Result<Option<Hash>> {
    let hash = if_found(Hash::of_file(path)).doing("read", path)?;
    if hash.is_some() {
        sys::duplicate(&look::through_links(path), kept)?;
    }
    Ok(hash)
}

fn stage_action(
    action: &Action,
    slot: usize,
    workspace: &Workspace,
    spool: Option<&Path>,
    progress: &Progress,
) -> Result<Staged> {
    let file = |producer, permissions| stage::file(producer, &workspace.staged(slot), permissions, progress);
    let slots = SnapshotSlots::starting_at(slot);
    let manifest_and_digest = |bytes: Vec<u8>, entries: &[TreeEntry]| {
        stage::file(&Producer::bytes(bytes), &workspace.staged(slots.dated), None, progress)
            .map(|_| tree::digest(entries))
    };
    let mut copied = false;
    let mut seen = None;
    let hash = match action {
        Action::Write { path, producer, succeeds } => {
            let old = succeeds.as_ref().unwrap_or(path);
            file(producer, if_found(old.metadata()).doing("read", old)?.map(|old| old.permissions()))?
        }

        Action::Place { items, .. } | Action::Autosave { items, .. } => {
            tree::digest(&stage::tree(items, &workspace.staged(slot), spool, progress)?)
        }
        Action::Backup { items, manifest, .. } => {
            let entries = stage::tree(items, &workspace.staged(slots.copy), None, progress)?;
            let has_links =
                stage::has_hard_links(&entries, &workspace.staged(slots.copy), &workspace.staged(slots.dated))?;
            manifest_and_digest(manifest(&entries, has_links), &entries)?
        }
        Action::Shelve { dated, tree, manifest } => {
            copied = !can_move(tree, &dated.folder)?;
            let entries = if copied {
                stage::tree(&tree.copies(), &workspace.staged(slots.copy), None, progress)?
            } else {
                tree.clone().hashed(progress)?.entries
            };
            seen = Some(if copied { effect::seen_of(tree)? } else { tree::digest(&entries) });
            manifest_and_digest(manifest(&entries, None), &entries)?
        }
        _ => return Ok(Staged::default()),
    };
    Ok(Staged { hash: Some(hash), copied, seen })
}

/// A rename would carry a link into the backup, not the data behind it, and cannot change file systems.
fn can_move(tree: &Tree, to: &Path) -> Result<bool> {
    let follows_a_link = tree.top.is_symlink() || tree.files().any(|file| file.path.under(&tree.top).is_symlink());
    Ok(!follows_a_link && platform::same_file_system(&tree.top, to).doing("read", to)?)
}
