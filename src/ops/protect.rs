//! `protect` and `unprotect`: a password for the level file.

use std::path::PathBuf;

use super::Planner;
use super::steps::encryption;
use crate::base::error::Result;
use crate::base::password::Password;
use crate::disk::{Plan, Verb};

#[derive(Clone, Debug)]
pub struct Protect {
    pub levels: Vec<PathBuf>,
    pub password: Password,
}

pub fn plan(planner: &Planner, request: &Protect) -> Result<Plan> {
    let changes =
        planner.each_level(&request.levels, |level| encryption::encrypt(planner, level, &request.password))?;
    Ok(planner.plan(Verb::Protect, changes))
}

pub fn plan_removal(planner: &Planner, levels: &[PathBuf]) -> Result<Plan> {
    let changes = planner.each_level(levels, |level| encryption::decrypt(planner, level))?;
    Ok(planner.plan(Verb::Unprotect, changes))
}
