//! A level's folder gets another name, and what is filed under that name goes along.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, IoContext, Result};
use crate::base::{clock, names, text};
use crate::disk::journal::Likeness;
use crate::disk::{Action, Change, Undo, look};
use crate::history::ledger::Event;
use crate::history::whose::{Claimant, Standing};
use crate::history::{Snapshot, manifest};
use crate::library::stars::{Starred, Stars};
use crate::library::{Level, Library};

pub fn likeness_of(level: &Level) -> Likeness {
    Likeness {
        id: level.id.as_ref().map(ToString::to_string),
        created: level.path.metadata().and_then(|own| own.created()).map(clock::from_system).ok(),
        hash: level.reading.main_file().and_then(|file| file.hash),
    }
}

/// Undo renames back through here too, so that snapshots taken since go along.
pub fn add_steps(change: &mut Change, library: &Library, level: &Level, path: &Path) -> Result<()> {
    let (store, old) = (&library.store, level.owner());
    let new = old.renamed(path.file_name().unwrap_or_default());
    refuse_if_taken(&level.path, path, "is there, and other letter case does not tell names apart everywhere")?;
    rename(change, "it", level.path.clone(), path.to_owned());

    if level.is_starred {
        let (root, from, to) = (library.root.path.clone(), library.as_starred(level), Starred::of(&new, false));
        change.task("Keep its star", move |_, _| Stars::change(&root, &from, Some(&to)));
    }
    let claimant = library.claimant(&old)?;
    let is_undo = matches!(change.undo, Undo::Of(_));
    let [from, to] = [&old, &new].map(|owner| store.backups_folder(&owner.folder));
    // A folder that was renamed by hand is given its old name, and so its backups, back.
    let there = store.backups(&new.folder)?;
    let is_its_own = |backup: &Snapshot| claimant.whose(backup) == Standing::Own;
    // Backups with ids can lie side by side, so that a rename can be undone.
    let may_lie_beside = |backup: &Snapshot| is_undo && old.id.is_some() && backup.provenance().id.is_some();
    if there.is_empty() || !there.iter().all(|backup| is_its_own(backup) || may_lie_beside(backup)) {
        refuse_if_in_use(&from, &to, "holds another level's backups")?;
    }
    take_along(change, "backups", &from, &to, store.backups(&old.folder)?, &claimant)?;
    if old.key() != new.key() {
        let from = store.ring_folders(&old)?.remove(0);
        let to = store.ring_folders(&new)?.remove(0);
        refuse_if_in_use(&from, &to, "holds another level's autosaves")?;
        take_along(change, "autosaves", &from, &to, store.autosaves(&old)?, &claimant)?;
        let to = store.versions.join(new.key());
        for series in library.own_series(&old, store)?.into_iter().filter(|series| series.key() == old.key()) {
            let to = to.join(series.folder.file_name().unwrap_or_default());
            change.step(format!("File its versions under {}", new.key()), Action::Rename { from: series.folder, to });
        }
        let time = library.clock.now();
        change.remarks.push(library.ledger().note(Event::Renamed { from: old.key(), to: new.key(), time }));
    }
    Ok(())
}

fn refuse_if_taken(from: &Path, to: &Path, clash: &str) -> Result<()> {
    let parent = to.parent().unwrap_or(to);
    let wanted = names::canonical(to.file_name().unwrap_or_default());
    let names = look::names_in(parent).doing("read", parent)?;
    match names.iter().find(|name| Some(name.as_os_str()) != from.file_name() && names::canonical(name) == wanted) {
        Some(other) => Err(Error::refused(format!("{} {clash}. Choose another name", parent.join(other).display()))),
        None => Ok(()),
    }
}

/// An empty folder is in nobody's way.
fn refuse_if_in_use(from: &Path, to: &Path, clash: &str) -> Result<()> {
    let is_empty = to.read_dir().is_ok_and(|mut names| names.next().is_none());
    if is_empty { Ok(()) } else { refuse_if_taken(from, to, clash) }
}

fn rename(change: &mut Change, what: &str, from: PathBuf, to: PathBuf) {
    change.step(format!("Rename {what} to {}", text::file_name(&to)), Action::Rename { from, to });
}

/// Moves the level's own among the snapshots that are `filed` in one folder to another.
fn take_along(
    change: &mut Change,
    what: &str,
    from: &Path,
    to: &Path,
    filed: Vec<Snapshot>,
    claimant: &Claimant,
) -> Result<()> {
    let count = filed.len();
    let mut own = claimant.sift(filed);
    own.retain(Snapshot::is_own);
    if own.len() == count && !look::is_taken_exactly(to).doing("read", to)? {
        if look::is_taken(from).doing("read", from)? {
            rename(change, &format!("its {what}' folder"), from.to_owned(), to.to_owned());
        }
        return Ok(());
    }
    for snapshot in &own {
        for path in [manifest::path_for(&snapshot.path), snapshot.path.clone()].into_iter().filter(|path| path.exists())
        {
            let name = text::file_name(&path).into_owned();
            let folder = text::file_name(to);
            change.step(format!("File {name} under {folder}"), Action::Rename { to: to.join(&name), from: path });
        }
    }
    if own.len() < count {
        change
            .notes
            .push(format!("Of the {what} under its old name, {} may not be its own, and stay.", count - own.len()));
    }
    Ok(())
}
