//! `rename`: a level's folder gets another name, and what is filed under that name goes along.

use std::path::{Path, PathBuf};

use super::planner::Planner;
use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, text};
use crate::disk::{Action, Change, Plan, look};
use crate::history::Owner;
use crate::kinds::{self, Code, Role, pair, single};
use crate::library::{Level, Library};

#[derive(Clone, Debug)]
pub struct Rename {
    pub level: PathBuf,
    pub folder: String,
}

pub fn plan(planner: &Planner, request: &Rename) -> Result<Plan> {
    let change = |level: &Level| {
        let request = &Rename { level: request.level.clone(), folder: with_its_ending(level, &request.folder) };
        if level.folder() == request.folder {
            return Ok(Change::new(&level.path, "That is its name already"));
        }
        let is_a_document = || {
            pair::role_of(request.folder.as_ref())
                .map(|_| "a file of that name makes its whole folder one level".into())
        };
        let is_too_long = || {
            (level.kind().is_one_file() && single::stem(request.folder.as_ref()).chars().count() > 120)
                .then(|| "it is over 120 characters".into())
        };
        if let Some(objection) = names::objection(&request.folder).or_else(is_a_document).or_else(is_too_long) {
            return Err(Error::refused(format!(
                "\"{}\" cannot be its name: {objection}. Choose another",
                request.folder
            )));
        }
        // Until its metadata is back, its folder's name may be the only way to its id.
        level.refuse_if(&[Code::ReadOnly, Code::Unavailable, Code::MetadataMissing, Code::MetadataUnreadable])?;
        let path = level.path.with_file_name(&request.folder);
        let mut change = Change::new(&path, format!("Rename {} to {}", level.folder(), request.folder));
        add_steps(&mut change, planner.library, level, &path)?;
        planner.warn_if_open(level, &mut change);
        Ok(change)
    };
    Ok(planner.plan("rename", planner.each_level(std::slice::from_ref(&request.level), change)?))
}

/// A level that is one file is known by its ending, so that stays.
fn with_its_ending(level: &Level, name: &str) -> String {
    let has_one = single::kind_by_ending(name.as_ref()).is_some_and(|kind| kind.name() == level.kind().name());
    match level.path.extension().filter(|_| level.kind().is_one_file() && !has_one) {
        Some(ending) => format!("{name}.{}", ending.display()),
        None => name.to_owned(),
    }
}

/// Undo renames back through here too, so that snapshots taken since go along.
pub fn add_steps(change: &mut Change, library: &Library, level: &Level, path: &Path) -> Result<()> {
    let (store, old, kind) = (&library.store, level.owner(), level.kind());
    let metadata = level
        .reading
        .file(Role::Metadata)
        .and_then(|file| kinds::read_file(&file.path, Role::Metadata, Some(kind)).0.content);
    let id = metadata.map_or(old.id.clone(), |metadata| kind.card(&metadata, &text::file_name(path)).id);
    let new = Owner { folder: path.file_name().unwrap_or_default().to_owned(), id };
    let mut take_along = |what: &str, from: PathBuf, to: PathBuf, clash: &str| {
        let parent = to.parent().unwrap_or(&to);
        let is_in_the_way = |name: &std::ffi::OsString| {
            Some(name.as_os_str()) != from.file_name()
                && names::canonical(name) == names::canonical(to.file_name().unwrap_or_default())
        };
        if let Some(other) = look::names_in(parent).doing("read", parent)?.into_iter().find(is_in_the_way) {
            return Err(Error::refused(format!("{} {clash}. Choose another name", parent.join(other).display())));
        }
        if look::is_taken(&from).doing("read", &from)? {
            change.step(format!("Rename {what} to {}", text::file_name(&to)), Action::Rename { from, to });
        }
        Ok(())
    };
    take_along(
        "it",
        level.path.clone(),
        path.to_owned(),
        "is there, and other letter case does not tell names apart everywhere",
    )?;
    let [from, to] = [&old, &new].map(|owner| store.backups_folder(&owner.folder));
    // A folder that was renamed by hand is given its old name, and so its backups, back.
    let are_its_own = !from.exists()
        && old.id.is_some()
        && store.backups(&new.folder)?.iter().all(|backup| backup.identity().id == old.id);
    if !are_its_own {
        take_along("its backups' folder", from, to, "holds another level's backups")?;
    }
    match [&old, &new].map(|owner| store.ring_path(owner)) {
        [from, to] if from != to => take_along("its autosaves' folder", from, to, "holds another level's autosaves"),
        _ => Ok(()),
    }
}
