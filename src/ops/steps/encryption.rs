//! The level file goes into an OpenPGP password message, and out again. Each way undoes the other.

use std::path::Path;

use super::replace::{self, Replacement};
use crate::base::error::{Error, IoContext, Result};
use crate::base::password::Password;
use crate::base::text;
use crate::disk::{Action, Change, Expectation, Producer, look};
use crate::level::{Code, Document, DocumentFile, Role};
use crate::library::{Level, Library};
use crate::ops::Planner;
use crate::ops::edit::draft;
use crate::query::log;

fn level_file(level: &Level) -> Result<(&Document, &DocumentFile)> {
    use Code::*;
    if !level.kind().layout.can_be_encrypted() {
        return Err(Error::refused("its editors read no encrypted file. To share it safely, export it as zip-aes"));
    }
    level.refuse_if(&[ReadOnly, NestedFolder, Unavailable, LevelMissing, LevelUnreadable, BothFormats, WrongName])?;
    let document =
        level.reading.document(Role::Level).ok_or_else(|| Error::refused("this kind of level has no level file"))?;
    match &document.files[0] {
        file if file.path.is_symlink() => Err(replace::cuts_a_link(file)),
        file => Ok((document, file)),
    }
}

/// Adds the steps that put `new` in the place of `file`, with no copy in the ring.
fn swap(change: &mut Change, document: &Document, file: &DocumentFile, new: Replacement, removal: &str) -> Result<()> {
    let path = document.home(file.format, new.protected).unwrap_or_default();
    if look::is_taken(&path).doing("read", &path)? {
        return Err(Error::refused(format!("{} is in the way. Move it away first", path.display())));
    }
    replace::expect_unchanged(change, document);
    change.expects.push(Expectation::Absent(path.clone()));
    let says = format!("Write {} {}", text::file_name(&path), new.origin);
    change.step(says, Action::Write { path, producer: new.producer, succeeds: Some(file.path.clone()) });
    change.step(format!("Remove {}{removal}", file.name()), Action::Remove(file.path.clone()));
    Ok(())
}

pub fn encrypt(planner: &Planner, level: &Level, password: &Password) -> Result<Change> {
    if level.is_protected() {
        return Ok(Change::new(&level.path, "Already protected"));
    }
    let ((document, file), mut change) = (level_file(level)?, Change::new(&level.path, "Encrypt the level file"));
    let clear = Replacement::new(
        file.format,
        Producer::Copy { from: file.path.clone(), hash: file.hash },
        "with the same bytes",
    );
    swap(&mut change, document, file, clear.encrypted(password.clone()), " once that has been decrypted and compared")?;
    change.notes.push("Without the password, nobody can open the level again. The way back is unprotect.".into());
    leave_nothing_clear(&mut change, planner.library, level)?;
    planner.warn_if_open(level, &mut change);
    Ok(change)
}

/// Drops our own clear copies of a level, and lists the user's.
pub fn leave_nothing_clear(change: &mut Change, library: &Library, level: &Level) -> Result<()> {
    let entries = log::entry_names(library, &level.path)?;
    let drafts = draft::files_of(&library.root.path, level)?;
    if !entries.is_empty() {
        change.notes.push(format!("Its {} in the undo journal will be dropped.", text::count(entries.len(), "entry")));
    }
    change.forgets = Some(entries);
    if !drafts.is_empty() {
        change.step("Remove its unsaved drafts", Action::Discard(drafts));
    }
    let snapshots = library.snapshots(level, &library.store)?;
    let is_clear = |snapshot: &&crate::history::Snapshot| {
        snapshot.read(Role::Level, level.kind()).is_some_and(|copy| !copy.is_encrypted)
    };
    let is_clear_bak =
        |name: &String| name.starts_with(Role::Level.name()) && name.contains(".bak") && !name.contains(".gpg");
    let names = look::names_in(&level.path).doing("read", &level.path)?;
    let baks = names
        .iter()
        .filter(|name| is_clear_bak(&name.to_string_lossy().to_lowercase()))
        .map(|name| level.path.join(name));
    let shown = |path: &Path| path.strip_prefix(&library.root.path).unwrap_or(path).display().to_string();
    let clear = snapshots.iter().filter(is_clear).map(|snapshot| snapshot.path.clone()).chain(baks);
    let mut series = library.own_series(&library.owner_of(level), &library.store)?;
    series.retain(|series| series.header().is_none_or(|header| !header.encrypted));
    let clear = clear.chain(series.into_iter().map(|series| series.folder));
    change.notes.extend(clear.map(|path| format!("Still clear, and yours to remove: {}", shown(&path))));
    Ok(())
}

pub fn decrypt(planner: &Planner, level: &Level) -> Result<Change> {
    if !level.is_protected() {
        return Ok(Change::new(&level.path, "It is not protected"));
    }
    let ((document, file), mut change) = (level_file(level)?, Change::new(&level.path, "Decrypt the level file"));
    planner.library.require_unlocked(file)?;
    let clear =
        Replacement::new(file.format, Producer::bytes(replace::bytes_of(file, Role::Level)?), "with the clear bytes");
    swap(&mut change, document, file, clear, "; undo brings it back")?;
    planner.warn_if_open(level, &mut change);
    Ok(change)
}
