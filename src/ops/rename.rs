//! `rename`: a level gets another name on disk.

use std::path::PathBuf;

use super::Planner;
use super::steps::renaming;
use crate::base::error::{Error, Result};
use crate::base::names;
use crate::disk::{Change, Plan, Verb};

use crate::level::{Code, pair, single};
use crate::library::Level;

#[derive(Clone, Debug)]
pub struct Rename {
    pub level: PathBuf,
    pub folder: String,
}

pub fn plan(planner: &Planner, request: &Rename) -> Result<Plan> {
    let changes =
        planner.each_level(std::slice::from_ref(&request.level), |level| change(planner, level, &request.folder))?;
    Ok(planner.plan(Verb::Rename, changes))
}

fn change(planner: &Planner, level: &Level, typed: &str) -> Result<Change> {
    let name = with_its_ending(level, typed);
    if level.last_name() == name {
        return Ok(Change::new(&level.path, "That is its name already"));
    }
    if let Some(objection) = objection(level, &name) {
        return Err(Error::refused(format!("\"{name}\" cannot be its name: {objection}. Choose another")));
    }
    // Until its metadata is back, its folder's name may be the only way to its id.
    level.refuse_if(&[Code::ReadOnly, Code::Unavailable, Code::MetadataUnreadable])?;
    if !level.does_without_metadata() {
        level.refuse_if(&[Code::MetadataMissing])?;
    }
    let path = level.path.with_file_name(&name);
    let mut change = Change::new(&path, format!("Rename {} to {name}", level.folder())).named(&level.card().name);
    change.likeness = Some(renaming::likeness_of(level));
    renaming::add_steps(&mut change, planner.library, level, &path)?;
    if level.reading.companions().next().is_some() {
        change.notes.push("The documents that it names stay where they are, until its editor saves them anew.".into());
    }
    planner.warn_if_open(level, &mut change);
    Ok(change)
}

fn objection(level: &Level, name: &str) -> Option<String> {
    if let Some(objection) = names::objection(name) {
        Some(objection)
    } else if pair::role_of(name.as_ref()).is_some() {
        Some("a file of that name makes its whole folder one level".into())
    } else if level.kind().layout.has_ending()
        && level.kind().layout.described().is_some_and(|own| !own.names_file(&level.path.with_file_name(name)))
    {
        Some(format!("a file of that name is no {} level", level.kind().name))
    } else if level.kind().layout.has_ending() && single::stem(name.as_ref()).chars().count() > 120 {
        Some("it is over 120 characters".into())
    } else {
        None
    }
}

/// A level that is known by its ending keeps that.
fn with_its_ending(level: &Level, name: &str) -> String {
    let layout = &level.kind().layout;
    let is_its = |typed: &std::ffi::OsStr| layout.endings().iter().any(|ending| typed.eq_ignore_ascii_case(ending));
    let lacks_one = layout.has_ending() && !std::path::Path::new(name).extension().is_some_and(is_its);
    match level.path.extension() {
        Some(ending) if lacks_one => format!("{name}.{}", ending.display()),
        _ => name.to_owned(),
    }
}
