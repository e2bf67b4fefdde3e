//! `autosave`: a version, and a copy of the level file into its ring.

use std::path::PathBuf;

use super::Planner;
use super::steps::replace::keep_in_ring;
use super::steps::versions;
use crate::base::error::{Error, Result};
use crate::codec::Fault;
use crate::disk::{Change, Plan, Undo, Verb};
use crate::level::{Code, Role};
use crate::library::Level;

pub fn plan(planner: &Planner, levels: &[PathBuf]) -> Result<Plan> {
    Ok(planner.plan(Verb::Autosave, planner.each_level(levels, |level| change(planner, level))?))
}

fn change(planner: &Planner, level: &Level) -> Result<Change> {
    // Without the id in unavailable metadata, the copy would land in the wrong ring.
    level.refuse_if(&[
        Code::NestedFolder,
        Code::Unavailable,
        Code::LevelMissing,
        Code::LevelUnreadable,
        Code::ImageUnreadable,
    ])?;
    if level.kind().layout.autosaves(Role::Metadata) {
        level.refuse_if(&[Code::FileUnreadable, Code::MetadataMissing, Code::MetadataUnreadable])?;
    }
    if let Some(file) = level.reading.main_file()
        && file.hash.is_none()
        && let Some(Fault::NotUnderstood(limit)) = file.fault()
    {
        return Err(Error::refused(format!("{limit}, too large for autosaves. Run: levelkeep backup")));
    }
    let mut change = Change { undo: Undo::NotNeeded, ..Change::new(&level.path, "Autosave") };
    // First, so that the ring is taken in before it rotates.
    versions::keep(&mut change, planner.library, level)?;
    if let Some(reason) = keep_in_ring(&mut change, planner.library, level)? {
        let file = level.reading.file(Role::Level).map_or("it".into(), |file| file.name());
        change.summary = if change.has_work() {
            format!("Keep a version. It needs no autosave: {file} {reason}")
        } else {
            format!("No copy is needed: {file} {reason}")
        };
    }
    change.notes.extend(planner.library.finding_if_shrunk(level).map(|finding| finding.message(&level.called())));
    Ok(change)
}
