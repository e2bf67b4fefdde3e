//! `star`: marks levels as favourites, or no longer.

use std::path::PathBuf;

use super::Planner;
use super::steps::folders;
use crate::base::error::Result;
use crate::disk::{Change, Plan, Undo, Verb};
use crate::library::stars::Stars;

#[derive(Clone, Debug)]
pub struct Star {
    pub levels: Vec<PathBuf>,
    pub is_wanted: bool,
}

pub fn plan(planner: &Planner, request: &Star) -> Result<Plan> {
    let library = planner.library;
    folders::refuse_if_read_only(&library.root)?;
    let stars = Stars::read(&library.root.path)?;
    let change = |path: &PathBuf| {
        let starred = library.as_starred(&library.listed(path));
        let summary = match (request.is_wanted, stars.has(&starred)) {
            (true, true) => return Ok(Change::new(path, "It has a star already")),
            (false, false) => return Ok(Change::new(path, "It has no star")),
            (true, false) => "Star it",
            (false, true) => "Take its star off",
        };
        let mut change = Change { undo: Undo::NotNeeded, ..Change::new(path, summary) };
        let (root, is_wanted) = (library.root.path.clone(), request.is_wanted);
        change.task("Note it beside the levels; its own files stay as they are", move |_, outcome| {
            Stars::change(&root, &starred, Some(&starred).filter(|_| is_wanted))?;
            outcome.applied = true;
            Ok(())
        });
        Ok(change)
    };
    Ok(planner.plan(Verb::Other("star".into()), planner.each(&request.levels, PathBuf::clone, change)?))
}
