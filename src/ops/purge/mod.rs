//! `purge`: frees for good what deleted levels and tidied files still hold in the root.

mod deleted;
mod tidied;

use super::Planner;
use crate::base::error::Result;
use crate::disk::{Plan, Verb};

#[derive(Clone, Copy, Debug, Default)]
pub struct Purge {
    pub deleted: bool,
    pub tidied: bool,
}

pub fn plan(planner: &Planner, request: Purge) -> Result<Plan> {
    let mut changes = Vec::new();
    if request.deleted {
        changes.extend(deleted::changes(planner)?);
    }
    if request.tidied {
        changes.extend(tidied::changes(planner, request.deleted)?);
    }
    for change in changes.iter_mut().filter(|change| change.has_work()) {
        change.notes.push("This cannot be undone. Copies on other disks stay.".into());
    }
    Ok(planner.plan(Verb::Purge, changes))
}
