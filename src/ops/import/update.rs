//! `import --update`: a level's newer copy takes its place. Its folder and its history stay.

use std::path::PathBuf;

use super::IfHere;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::Change;
use crate::history::backup_folders::BEFORE_UPDATE;
use crate::level::{Code, Role};
use crate::library::Level;
use crate::ops::Planner;
use crate::ops::steps::arrival::{Arrival, Candidate};
use crate::ops::steps::combining::{Backing, Rewrite};
use crate::query::ancestry::{self, Lineage};
use crate::query::diff;
use crate::query::edition::{Edition, Reach};

/// `None` if the root has no such level. That one is added to `originals`.
pub fn change(
    planner: &Planner,
    if_here: IfHere,
    arrival: &Arrival,
    copy: &Candidate,
    originals: &mut Vec<PathBuf>,
) -> Option<Change> {
    let here = copy.originals(planner.library);
    let path = &here.first()?.path;
    let folders: Vec<_> = here.iter().map(|level| level.title()).collect();
    let change = if here.len() > 1 {
        Err(Error::refused(format!(
            "it could be a copy of {}. Merge it into one of them instead",
            folders.join(" or ")
        )))
    } else if originals.contains(path) {
        Err(Error::refused("another of these copies updates it already. Import them one at a time"))
    } else {
        originals.push(path.clone());
        update(planner, if_here, arrival, copy, &planner.library.open(path))
    };
    Some(change.unwrap_or_else(|error| Change::refused(path, &error)))
}

fn update(planner: &Planner, if_here: IfHere, arrival: &Arrival, copy: &Candidate, level: &Level) -> Result<Change> {
    let library = planner.library;
    level.refuse_if(&[Code::ReadOnly, Code::NestedFolder, Code::Unavailable])?;
    let theirs = arrival.read(library, copy)?;
    let mine = match Edition::of_level(library, level, Reach::Everything) {
        // What is damaged is worth replacing, and is kept beside the new file.
        Err(Error::Refused(_)) if if_here == IfHere::Replace => {
            let mut rest = Edition::empty(level.title(), level.kind(), Reach::Everything);
            rest.add_folder(&level.path, &level.document_paths())?;
            rest
        }
        mine => mine?,
    };
    let mut rewrite = Rewrite::new(library, level, &mine, format!("from {}", theirs.name));
    rewrite.archive = arrival.archive.clone();
    for (role, document) in &theirs.documents {
        rewrite.take_document(*role, document);
    }
    for (path, file) in &theirs.files {
        rewrite.put(path, file.clone());
    }
    // An export leaves unused media out, so only text is taken to have been removed.
    for path in
        mine.files.keys().filter(|path| mine.is_text(path) && theirs.covers(path) && !theirs.files.contains_key(*path))
    {
        rewrite.remove(path);
    }
    let mut change = Change::new(&level.path, format!("Nothing to update: it already equals {}", theirs.name));
    if rewrite.changes_nothing() {
        return Ok(change);
    }
    let source = text::shell_word(&arrival.source.to_string_lossy());
    let merge = format!("To keep both people's work, run: levelkeep merge {} {source}", level.called().word);
    let since = ancestry::find(library, level, [&mine, &theirs], Lineage::Sent)
        .map(|base| (changes_since(&base.edition, &mine), base));
    match since {
        Some((None, _)) => {}
        Some((Some(changes), base)) if if_here == IfHere::Update => {
            return Err(Error::refused(format!(
                "it has changed here too ({changes}) since {}. {merge}. To give up the changes here, add --replace",
                base.described
            )));
        }
        Some((Some(changes), _)) => {
            change.notes.push(format!("It has changed here too ({changes}), and only the backup keeps that."))
        }
        None => change.notes.push(format!("Its history does not show whether it has changed here too. {merge}")),
    }
    change.summary =
        format!("Update \"{}\" from {}: {}", level.name(), theirs.name, diff::headline(&rewrite.differences));
    rewrite.add_to(&mut change, Backing::Always(BEFORE_UPDATE))?;
    planner.warn_if_open(level, &mut change);
    Ok(change)
}

/// In a few words, or `None`.
fn changes_since(base: &Edition, mine: &Edition) -> Option<String> {
    let mut differences = Vec::new();
    for role in [Role::Level, Role::Metadata] {
        if let Some((old, new)) = base.content(role).zip(mine.content(role)).filter(|(old, new)| !old.same_as(new)) {
            differences.extend(mine.kind.compare(role, old, new));
        }
    }
    let now = |path: &PathBuf| mine.files.get(path).map(|file| file.hash);
    let edited =
        base.files.iter().filter(|(path, file)| now(path).map_or(mine.is_text(path), |hash| hash != file.hash));
    let added =
        mine.files.keys().filter(|path| mine.is_text(path) && base.covers(path) && !base.files.contains_key(*path));
    let files: Vec<_> = edited.map(|(path, _)| path).chain(added).map(|path| text::slashed(path)).collect();
    match (differences.is_empty(), files.is_empty()) {
        (true, true) => None,
        (true, false) => Some(text::some_of(&files, 3)),
        (false, _) => Some(diff::headline(&differences)),
    }
}
