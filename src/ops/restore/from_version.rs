//! Putting a version's documents in the place of a level's. Its media stay as they are.

use super::opening::Unpacked;
use super::texts;
use crate::base::error::Result;
use crate::disk::look::Hash;
use crate::disk::{Change, Producer};
use crate::history::Snapshot;
use crate::level::{CardEdit, Document, DocumentFile, Holds, Role};
use crate::library::{Level, Library};
use crate::ops::steps::companions;
use crate::ops::steps::replace::{self, Replacement};
use crate::query::diff;

/// Whether the level is just as the version has it.
pub fn is_current(level: &Level, unpacked: &Unpacked) -> Result<bool> {
    let kind = level.kind();
    if kind.layout.autosave_holds() == Holds::TextFiles {
        let now = diff::project_files(kind, &level.path, Holds::TextFiles)?;
        return Ok(diff::files(&diff::files_of(&unpacked.bundle), &now).is_empty());
    }
    Ok(differing(level, unpacked).next().is_none() && companions::are_current(level, &unpacked.companions(kind)))
}

fn differing<'a>(level: &'a Level, unpacked: &'a Unpacked) -> impl Iterator<Item = &'a Document> {
    level
        .reading
        .documents
        .iter()
        .filter(|document| !level.kind().layout.has_companions() || document.within.is_none())
        .filter(|document| match unpacked.bundle.document(&document.key(), &level.kind().layout) {
            Some((_, bytes)) => !matches!(&document.files[..], [file] if file.hash == Some(Hash::of(bytes))),
            None => false,
        })
}

pub fn add_steps(
    change: &mut Change,
    library: &Library,
    level: &Level,
    snapshot: &Snapshot,
    unpacked: &Unpacked,
) -> Result<()> {
    let kind = level.kind();
    if kind.layout.autosave_holds() == Holds::TextFiles {
        return texts::restore(change, library, level, snapshot, unpacked.items());
    }
    let origin = format!("from {}", unpacked.version.name().id());
    for document in differing(level, unpacked) {
        let Some(copy) = unpacked.version.read_in(&unpacked.bundle, &document.key(), kind) else { continue };
        let replacement = match with_todays_id(library, level, document, &copy)? {
            Some(bytes) => {
                Replacement::new(copy.format, Producer::bytes(bytes), format!("{origin}, with the id that it has now"))
            }
            None => Replacement::from_snapshot(kind, document, &copy, origin.clone()),
        };
        replace::replace(change, library, level, document, replacement)?;
    }
    companions::restore(change, level, &unpacked.companions(kind), &origin)?;
    if kind.layout.has(Role::Metadata)
        && !level.does_without_metadata()
        && !unpacked.version.holds(Role::Metadata, kind)
    {
        change.notes.push("This version has only the level file, so the metadata stays as it is.".into());
    }
    Ok(())
}

/// Metadata from before the level was given a new id must not bring the old one back.
fn with_todays_id(
    library: &Library,
    level: &Level,
    document: &Document,
    copy: &DocumentFile,
) -> Result<Option<Vec<u8>>> {
    let kind = level.kind();
    let has_the_card = document.role == kind.layout.card_role();
    let (true, Some(content), Some(id)) = (has_the_card, &copy.content, library.owner_of(level).id) else {
        return Ok(None);
    };
    if kind.card(content).id.as_ref() == Some(&id) {
        return Ok(None);
    }
    replace::edited_metadata(kind, &copy.bytes()?, &[CardEdit::Id(id)]).map(Some)
}
