//! `tidy`: a labelled backup, and then the files that a level does not use go.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Planner;
use super::steps::{folders, replace};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::tree::Shape;
use crate::disk::{Action, Change, Plan, Verb};
use crate::history::backup_folders::BEFORE_TIDY;
use crate::level::Code;
use crate::library::Level;

pub fn plan(planner: &Planner, levels: &[PathBuf]) -> Result<Plan> {
    Ok(planner.plan(Verb::Tidy, planner.each_level(levels, |level| change(planner, level))?))
}

fn change(planner: &Planner, level: &Level) -> Result<Change> {
    use Code::*;
    let unknown = |why: String| Error::refused(format!("what it uses cannot be known. {why}"));
    level.refuse_if(&[ReadOnly])?;
    if let Some(reason) = level.kind().layout.why_nothing_is_unused() {
        return Ok(Change::new(&level.path, format!("Nothing to tidy: {reason}")));
    }
    let unread = [NestedFolder, Unavailable, LevelMissing, LevelUnreadable, MetadataMissing, MetadataUnreadable];
    let unsure = [NotUnderstood, NewerGeneration, BothFormats, WrongName];
    level.refuse_if(&[&unread[..], &unsure].concat()).map_err(|error| unknown(error.to_string()))?;
    level
        .refuse_if(&[ResourceMissing])
        .map_err(|error| unknown(format!("An unused file may be this one, renamed: {error}")))?;
    for file in level.reading.files() {
        planner.library.require_unlocked(file)?;
    }
    let does_not_say = || unknown(format!("A {} level does not say; remove files by hand", level.kind().name));
    let unused = level.unused_files().ok_or_else(does_not_say)??;
    let mut change = Change::new(&level.path, "Nothing to tidy: it uses every file");
    if unused.is_empty() {
        return Ok(change);
    }
    let tree = folders::back_up(&mut change, planner.library, level, BEFORE_TIDY)?;
    let unused: BTreeSet<&Path> = unused.iter().map(PathBuf::as_path).collect();
    let (going, staying): (Vec<_>, Vec<_>) =
        tree.entries.iter().partition(|entry| unused.contains(entry.path.as_path()));
    let size = text::size(going.iter().map(|file| file.stamp.size).sum());
    change.summary = format!("Remove {} ({size})", text::count(going.len(), "unused file"));
    for file in going.iter() {
        change.step(format!("Remove {}", file.path), Action::Remove(file.path.under(&level.path)));
    }
    let mut emptied: BTreeSet<&Path> = unused.iter().flat_map(|file| file.ancestors().skip(1)).collect();
    let in_use = staying.iter().filter(|entry| entry.shape != Shape::Folder || !emptied.contains(entry.path.as_path()));
    for folder in in_use.flat_map(|entry| entry.path.as_path().ancestors()).collect::<Vec<_>>() {
        emptied.remove(folder);
    }
    for folder in emptied.iter().rev() {
        change.step(
            format!("Remove the emptied folder {}", folder.display()),
            Action::RemoveIfEmpty(level.path.join(folder)),
        );
    }
    for document in &level.reading.documents {
        replace::expect_unchanged(&mut change, document);
    }
    planner.warn_if_open(level, &mut change);
    Ok(change)
}
