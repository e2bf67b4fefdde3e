//! `mods fork`: a copy that the game's sync leaves alone.

use super::mods;
use crate::base::error::{Error, Result};
use crate::base::names;
use crate::disk::{Plan, Verb};
use crate::library::{Level, Root};
use crate::ops::steps::folders;
use crate::ops::{self, Planner};

pub fn plan(planner: &Planner, request: &ops::Copy) -> Result<Plan> {
    let folder = request.name.as_deref().unwrap_or_default().trim();
    ops::copy::plan_unless(planner, request, Verb::Other("fork".into()), &|level, root| {
        refuse_bad_fork(level, root, folder)
    })
}

fn refuse_bad_fork(level: &Level, root: &Root, folder: &str) -> Result<()> {
    if !mods::is_mod(level) {
        return Err(Error::refused(format!("{} is no mod. Use: levelkeep copy", level.title())));
    }
    let objection = match names::objection(folder) {
        None if folder.bytes().all(|byte| byte.is_ascii_digit()) => {
            Some("the game takes a number for a steam_id".into())
        }
        None if !folders::free_name(&root.levels, folder, None)?.ends_with(folder) => Some("it is taken".into()),
        objection => objection,
    };
    match objection {
        Some(objection) => {
            Err(Error::refused(format!("\"{folder}\" cannot be the fork's folder: {objection}. Choose another")))
        }
        None => Ok(()),
    }
}
