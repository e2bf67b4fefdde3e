//! Keeping versions outside any plan: around each change of ours, and for a watcher.

use std::path::Path;

use crate::base::error::Result;
use crate::base::text;
use crate::codec::delta::Effort;
use crate::disk::{Outcome, Progress};
use crate::history::versions::thinning;
use crate::level::Depth;
use crate::library::{Level, Library};

/// Keeps what is new of the level at `path` and of its ring. A level that is damaged or gone has nothing to keep.
pub fn keep(library: &Library, path: &Path, effort: Effort, outcome: &mut Outcome) -> Result<()> {
    let Some(listed) = library.level_at(path).filter(|_| path.exists()) else { return Ok(()) };
    let mut level = Level::examine(path, Depth::Card, &[], || listed.kind());
    // Without metadata, only the level file tells its kind.
    if !level.kind_is_known {
        level = library.open(path);
    }
    match library.keeping(&level, effort)? {
        Some(keeping) => keeping.run(&Progress::default(), outcome),
        None => Ok(()),
    }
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
