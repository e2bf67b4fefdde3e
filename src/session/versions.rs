//! Keeping versions outside any plan: around each change of ours, and for a watcher.

use std::path::Path;

use rayon::prelude::*;

use crate::base::error::Result;
use crate::base::text;
use crate::codec::delta::Effort;
use crate::disk::{self, Action, Change, Outcome, Plan, Progress, Undo, Verb};
use crate::history::Snapshot;
use crate::history::ledger::{Event, Way};
use crate::history::versions::{Scope, thinning};
use crate::level::Depth;
use crate::library::Library;
use crate::query::edition::{Edition, Reach};

/// Keeps what is new of the level at `path` and of its ring. A level that is damaged or gone has nothing to keep.
pub fn keep(library: &Library, path: &Path, effort: Effort, outcome: &mut Outcome) -> Result<()> {
    let Some(listed) = library.level_at(path).filter(|_| path.exists()) else { return Ok(()) };
    let mut level = listed.read_again(Depth::Card, &[], || listed.kind());
    // Without metadata, only the level file tells its kind.
    if !level.kind_is_known {
        level = library.open(path);
    }
    match library.keeping(&level, effort)? {
        Some(keeping) => keeping.run(&Progress::default(), outcome),
        None => Ok(()),
    }
}

/// Has the ledger record each level's newest version as one that someone else has too. A merge can do without.
pub fn note_handovers(library: &Library, levels: &[&Path], way: Way) {
    let event = |path: &&Path| {
        let level = library.level_at(path)?;
        let owner = library.owner_of(level);
        let versions = library.versions_in(&owner, &library.store).ok()?;
        let is_a_save =
            |one: &&Snapshot| one.is_own() && one.version.as_ref().is_some_and(|own| own.name().scope != Scope::Ring);
        let mut edition = Edition::empty("", level.kind(), Reach::Everything);
        edition.add_folder(path, &[]).ok()?;
        Some(Event::HandedOver {
            level: owner.key(),
            snapshot: versions.iter().find(is_a_save)?.id(),
            way,
            media: edition.media(),
        })
    };
    let events: Vec<_> = levels.par_iter().filter_map(event).collect();
    add_to_ledger(library, vec![library.ledger().remark(move |_| events.clone())]);
}

/// Has the ledger record which of these levels were moved by hand, while what they hold still shows it.
pub fn note_moves<'a>(library: &Library, levels: impl Iterator<Item = &'a Path>) {
    let remarks: Vec<_> = levels.filter_map(|level| library.remark_on_move(level)).collect();
    if !remarks.is_empty() && !library.root.is_read_only() {
        add_to_ledger(library, remarks);
    }
}

fn add_to_ledger(library: &Library, remarks: Vec<disk::Remark>) {
    let mut change = Change { undo: Undo::NotNeeded, remarks, ..Change::new(&library.root.path, "") };
    change.step("", Action::Remark);
    let plan = Plan { verb: Verb::Export, root: library.root.path.clone(), creates_root: false, changes: vec![change] };
    disk::execute(&plan, library.clock, &Progress::default());
}

/// Thins the root's versions if they have passed their budget, now that they have grown. Gives what to tell the user.
pub fn mind_the_budget(library: &Library, added: u64) -> Option<String> {
    if added == 0 {
        return None;
    }
    let root = &library.root;
    thinning::keep_within(root.versions_budget, &root.path, added, library.clock, &Progress::default()).unwrap_or_else(
        |error| Some(text::sentence(&format!("versions could not be kept within their budget: {error}"))),
    )
}
