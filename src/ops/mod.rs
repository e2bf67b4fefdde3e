//! What a user can do. A request becomes a plan here, whichever face it came from.

mod accept;
mod autosave;
mod backup;
mod cat;
mod cloud;
mod convert;
mod copy;
pub mod cover;
mod create;
mod delete;
pub mod demo;
pub mod diff;
pub mod draw;
pub mod edit;
mod export;
mod folders;
mod import;
mod left_out;
mod merge;
mod planner;
mod protect;
mod prune;
mod refill;
mod rename;
mod repair;
mod replace;
mod report;
pub mod resources;
mod restore;
#[cfg(test)]
mod tests;
mod tidy;
pub mod timeline;
pub mod undo;
pub mod verify;
pub mod words;

use std::path::PathBuf;

pub use backup::Backup;
pub use cat::cat;
pub use convert::Convert;
pub use copy::Copy;
pub use create::New;
pub use edit::{Edit, Save};
pub use export::{Export, suits};
pub use folders::store_in;
pub use import::Import;
pub use merge::MergeMods;
pub use protect::Protect;
pub use prune::{Keep, Prune};
pub use rename::Rename;
pub use repair::{Choice, Repair, Source};
pub use report::{ChangeReport, Report, run};
pub use resources::Transfer;
pub use restore::{Restore, Target, all_worth_restoring, root_for_rebuilding};

use crate::base::error::Result;
use crate::disk::{Action, Change, Plan, Progress, Undo};
use crate::library::Library;
use planner::Planner;

/// Levels are named by their paths.
#[derive(Clone, Debug)]
pub enum Request {
    Repair(Repair),
    Convert(Convert),
    Autosave(Vec<PathBuf>),
    /// That they have shrunk.
    Accept(Vec<PathBuf>),
    Backup(Backup),
    Restore(Restore),
    Copy(Copy),
    Delete(Vec<PathBuf>),
    Prune(Prune),
    Edit(Edit),
    Save(Save),
    New(New),
    Rename(Rename),
    Tidy(Vec<PathBuf>),
    Import(Import),
    Export(Export),
    MergeMods(MergeMods),
    Protect(Protect),
    Unprotect(Vec<PathBuf>),
    Transfer(Transfer),
    Undo(undo::Reach),
    /// Finish or roll back what a crash cut off.
    Settle,
}

impl Request {
    /// Only adds, and so needs no confirmation from a command.
    pub fn only_adds(&self) -> bool {
        matches!(
            self,
            Self::Autosave(_)
                | Self::Accept(_)
                | Self::Backup(_)
                | Self::Copy(_)
                | Self::New(_)
                | Self::Import(_)
                | Self::Export(_)
                | Self::MergeMods(_)
                | Self::Transfer(Transfer { into_level: false, .. })
        )
    }

    pub fn can_be_undone(&self) -> bool {
        !matches!(
            self,
            Self::Autosave(_)
                | Self::Accept(_)
                | Self::Backup(_)
                | Self::Export(_)
                | Self::MergeMods(_)
                | Self::Prune(_)
                | Self::Undo(_)
                | Self::Settle
        )
    }

    /// Whether it may put a level where there was none.
    pub fn brings_a_level(&self) -> bool {
        matches!(
            self,
            Self::Copy(_) | Self::New(_) | Self::Import(_) | Self::Rename(_) | Self::Restore(_) | Self::Undo(_)
        )
    }

    /// What to say of a plan with no changes in it.
    pub fn nothing_to_do(&self) -> &'static str {
        match self {
            Self::Repair(_) => "Nothing to repair.",
            Self::Undo(_) => "Nothing to undo.",
            _ => "Nothing to do: no level was chosen.",
        }
    }

    /// Whether a crash's leftovers must be settled before this can be planned.
    pub fn must_wait_for_settling(&self, library: &Library) -> bool {
        let is_asked_for = matches!(self, Self::Repair(_)) && (library.has_litter || !library.late_saves.is_empty());
        !matches!(self, Self::Settle) && (is_asked_for || !library.interrupted.is_empty())
    }
}

pub struct Proposal {
    pub plan: Plan,
    /// For the repair of one level: each lost document's possible sources.
    pub choices: Vec<Choice>,
}

/// Reads, and never writes.
pub fn propose(library: &Library, request: &Request, progress: &Progress) -> Result<Proposal> {
    let planner = &Planner::new(library, progress);
    let plan = match request {
        Request::Repair(repair) => return repair::propose(planner, repair),
        Request::Convert(convert) => convert::plan(planner, convert),
        Request::Autosave(levels) => autosave::plan(planner, levels),
        Request::Accept(levels) => accept::plan(planner, levels),
        Request::Backup(backup) => backup::plan(planner, backup),
        Request::Restore(restore) => restore::plan(planner, restore),
        Request::Copy(copy) => copy::plan(planner, copy),
        Request::Delete(levels) => delete::plan(planner, levels),
        Request::Prune(prune) => prune::plan(planner, prune),
        Request::Edit(edit) => edit::plan_details(planner, edit),
        Request::Save(save) => edit::plan_save(planner, save),
        Request::New(new) => create::plan(planner, new),
        Request::Rename(rename) => rename::plan(planner, rename),
        Request::Tidy(levels) => tidy::plan(planner, levels),
        Request::Import(import) => import::plan(planner, import),
        Request::Export(export) => export::plan(planner, export),
        Request::MergeMods(merge) => merge::plan(planner, merge),
        Request::Protect(protect) => protect::plan(planner, protect),
        Request::Unprotect(levels) => protect::plan_removal(planner, levels),
        Request::Transfer(transfer) => resources::plan(planner, transfer),
        Request::Undo(reach) => undo::plan(planner, reach),
        Request::Settle => Ok(planner.plan("repair", settling(library))),
    };
    Ok(Proposal { plan: plan?, choices: Vec::new() })
}

fn settling(library: &Library) -> Vec<Change> {
    let settle = |level, summary: String, step| {
        let mut change = Change { undo: Undo::NotNeeded, ..Change::new(level, summary) };
        change.step(step, Action::Settle);
        change
    };
    if let ([], Some(save)) = (&library.interrupted[..], library.late_saves.first()) {
        let summary = format!("Keep a late save of {}", crate::base::text::file_name(&save.document));
        return vec![settle(&save.level, summary, "Move it out of the undo journal, to a conflict copy")];
    }
    if library.interrupted.is_empty() {
        return vec![settle(
            &library.root.path,
            "Clear up after a crash".into(),
            "Remove half-written staging files; no level was touched",
        )];
    }
    let step = "Finish it or roll it back; a file that changed since is kept";
    library
        .interrupted
        .iter()
        .map(|(level, verb)| settle(level, format!("Settle the {verb} that a crash cut off"), step))
        .collect()
}
