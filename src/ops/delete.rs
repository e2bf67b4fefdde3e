//! `delete`: a level's folder becomes a backup.

use std::path::PathBuf;

use super::Planner;
use super::steps::{cloud, folders};
use crate::base::error::{Error, Result};
use crate::disk::{Change, Plan, Verb, look};
use crate::history::backup_folders::DELETED;
use crate::level::Code;
use crate::library::Level;

pub fn plan(planner: &Planner, levels: &[PathBuf]) -> Result<Plan> {
    Ok(planner.plan(Verb::Delete, planner.each_level(levels, |level| change(planner, level))?))
}

fn change(planner: &Planner, level: &Level) -> Result<Change> {
    level.refuse_if(&[Code::ReadOnly])?;
    if level.path.is_symlink() {
        let target = look::through_links(&level.path);
        let folder = level.title();
        let target = target.display();
        return Err(Error::refused(format!(
            "{folder} is a link to {target}. Remove the link yourself, or delete the level where it really is"
        )));
    }
    let mut change = Change::new(&level.path, format!("Delete \"{}\"", level.name()));
    folders::shelve(&mut change, planner.library, level, DELETED)?;
    folders::note_shared_ring(&mut change, planner.library, level)?;
    change
        .notes
        .push(format!("Its autosaves stay. To bring it back later, run: levelkeep restore {}", level.called().word));
    change.notes.extend(cloud::note_on_deleting(level.kind()));
    planner.warn_if_open(level, &mut change);
    Ok(change)
}
