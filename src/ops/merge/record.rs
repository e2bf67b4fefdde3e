//! Remembering their copy, so that their next one is merged from there.

use std::path::PathBuf;

use super::Sides;
use super::files::{NewNames, relinked};
use crate::base::error::Result;
use crate::codec::{Format, Style};
use crate::disk::{Outcome, Progress};
use crate::history::versions::Series;
use crate::history::versions::merges::{self, Merged};
use crate::level::Role;
use crate::level::parts::Renumbering;
use crate::library::{Level, Library};
use crate::ops::steps::replace;
use crate::query::ancestry;
use crate::query::edition::{Edition, Reach};

/// What is kept of one of their documents.
pub fn document(theirs: &Edition, role: Role, new_names: &NewNames) -> Result<Vec<u8>> {
    match theirs.content(role) {
        Some(content) if !new_names.is_empty() => {
            Ok(relinked(theirs.kind.parted(role, content), new_names).json().to_vec())
        }
        // That is a third of the size, and quick to write and to read.
        Some(content) if content.encoded().is_some() && content.obstacle().is_none() => {
            Ok(content.to_bytes(Format::Blob, Style::Compact))
        }
        _ => replace::bytes_of(&theirs.documents[&role], role),
    }
}

/// The task that writes the record. A protected level gets none, since it would be in the clear.
pub fn of(
    library: &Library,
    level: &Level,
    sides: &Sides,
    result: &Edition,
    ids: &Renumbering,
    documents: Vec<(Role, Vec<u8>)>,
) -> Option<impl Fn(&Progress, &mut Outcome) -> Result<()> + Send + Sync + use<>> {
    let Sides { mine, theirs, .. } = sides;
    let is_whole = theirs.content(Role::Level).is_some() || theirs.reach > Reach::OwnFiles;
    let is_secret = level.is_protected() || theirs.documents.values().any(|file| file.is_encrypted);
    if !is_whole || is_secret || sides.on_disk.is_some() || !sides.copies.is_empty() {
        return None;
    }
    let (brought, removed) = ancestry::step_between(mine, result);
    let about = Merged {
        version: merges::VERSION,
        time: library.clock.now(),
        name: theirs.name.clone(),
        ids: ids.pairs(),
        brought,
        removed,
        media: (theirs.reach == Reach::Everything).then(|| theirs.media()),
    };
    let texts = theirs.files.iter().filter(|(path, _)| theirs.is_text(path));
    let texts: Vec<_> =
        texts.map(|(path, file)| Some((path.clone(), file.bytes().ok()?.into_owned()))).collect::<Option<_>>()?;
    let root = library.root.path.clone();
    let home = library.store.versions.join(library.owner_of(level).key());
    let others: Vec<_> = library.keeping(level, crate::codec::delta::Effort::Quick).ok()??.others;
    Some(move |progress: &Progress, outcome: &mut Outcome| {
        // A document's bytes tell its format, whatever its name.
        let documents =
            documents.iter().map(|(role, bytes)| (PathBuf::from(format!("{}.json", role.name())), &bytes[..]));
        let files: Vec<_> = documents.chain(texts.iter().map(|(path, bytes)| (path.clone(), &bytes[..]))).collect();
        let write = || match Series::all_in(&home)?.iter().rfind(|series| !others.contains(&series.folder)) {
            Some(series) => merges::write(&root, series, &about, &files, progress),
            None => Ok(()),
        };
        if let Err(error) = write() {
            outcome.notes.push(format!(
                "Their copy could not be remembered, so their next may bring some parts twice: {error}."
            ));
        }
        Ok(())
    })
}
