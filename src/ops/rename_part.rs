//! `rename --part`: one part of a project, with its files and every reference to it.

use std::collections::HashMap;
use std::path::PathBuf;

use super::Planner;
use super::steps::replace;
use crate::base::error::{Error, IoContext, Result};
use crate::base::text;
use crate::codec::Format;
use crate::disk::{Action, Change, Expectation, Plan, Verb, look};
use crate::level::{PartRenaming, Role};
use crate::library::Level;

#[derive(Clone, Debug)]
pub struct RenamePart {
    pub level: PathBuf,
    /// `TYPE:NAME`.
    pub part: String,
    pub name: String,
}

pub fn plan(planner: &Planner, request: &RenamePart) -> Result<Plan> {
    let changes = planner.each_level(std::slice::from_ref(&request.level), |level| change(planner, request, level))?;
    Ok(planner.plan(Verb::Rename, changes))
}

fn change(planner: &Planner, request: &RenamePart, level: &Level) -> Result<Change> {
    use crate::level::Code::*;
    let Some(parts) = level.kind().renaming else {
        return Err(Error::refused(format!("a {} level has no parts to rename. Leave out --part", level.kind().name)));
    };
    level.refuse_if_frozen()?;
    // A file that does not load may hold a reference.
    level.refuse_if(&[
        ReadOnly,
        NestedFolder,
        Unavailable,
        MetadataMissing,
        MetadataUnreadable,
        FileUnreadable,
        NotUnderstood,
    ])?;
    let PartRenaming { summary, moves, texts, notes } =
        parts.renaming(&level.reading, &request.part, request.name.trim()).map_err(Error::refused)?;
    let mut change = Change { notes, ..Change::new(&level.path, summary) };
    let mut texts: HashMap<_, _> = texts.into_iter().map(|(file, text)| (level.path.join(file), text)).collect();
    replace::keep_in_ring(&mut change, planner.library, level)?;
    for (old, new) in moves {
        let (from, to) = (level.path.join(&old), level.path.join(&new));
        if look::is_taken(&to).doing("read", &to)? {
            return Err(Error::refused(format!(
                "{} is taken, letter case aside. Choose another name",
                text::slashed(&new)
            )));
        }
        change.expects.push(Expectation::Absent(to.clone()));
        let (old, new) = (text::slashed(&old), text::slashed(&new));
        let Some(text) = texts.remove(&from) else {
            change.step(format!("Rename {old} to {new}"), Action::Rename { from, to });
            continue;
        };
        if let Some(link) = level.reading.files().find(|file| file.path == from && from.is_symlink()) {
            return Err(replace::cuts_a_link(link));
        }
        let producer = replace::verbatim(level.kind(), Role::Data, Format::Json, replace::given(text));
        change.step(
            format!("Write {new} with the new name in it"),
            Action::Write { path: to, producer, succeeds: Some(from.clone()) },
        );
        change.step(format!("Remove {old}"), Action::Remove(from));
    }
    for document in &level.reading.documents {
        match document.file().and_then(|file| texts.remove(&file.path)) {
            Some(text) => _ = replace::amend(&mut change, planner.library, level, document, |_| Some(text))?,
            None => change
                .expects
                .extend(document.file().and_then(|file| Some(Expectation::Stamp(file.path.clone(), file.stamp?)))),
        }
    }
    planner.warn_if_open(level, &mut change);
    Ok(change)
}
