//! `accept`: a level that has shrunk is meant to be that small.

use std::path::PathBuf;

use super::Planner;
use crate::base::error::Result;
use crate::base::text;
use crate::disk::{Action, Change, Plan, Undo, Verb};
use crate::history::ledger::Event;
use crate::library::{Level, Library};

pub fn plan(planner: &Planner, levels: &[PathBuf]) -> Result<Plan> {
    Ok(planner.plan(Verb::Accept, planner.each_level(levels, |level| change(planner.library, level))?))
}

fn change(library: &Library, level: &Level) -> Result<Change> {
    let Some(shrinkage) = library.shrinkage(level) else {
        return Ok(Change::new(&level.path, "Nothing to accept: it has not shrunk"));
    };
    let owner = library.owner_of(level);
    let now = shrinkage.now;
    let summary = format!("Accept it with {}", text::count(now.count, now.noun()));
    let mut change = Change { undo: Undo::NotNeeded, ..Change::new(&level.path, summary) };
    change.step("Stop warning that it has shrunk", Action::Remark);
    change.notes.push(format!(
        "{} is no longer spared by rotation or prune. A backup with a label stays for good.",
        shrinkage.last_full.id()
    ));
    let history = library.history_of(&owner)?;
    let newest = library.recent(&owner, &history).first().map_or(library.clock.now(), |newest| newest.time);
    let time = newest.max(library.clock.now());
    change.remarks.push(library.ledger().note(Event::Accepted { level: owner.key(), time }));
    Ok(change)
}
