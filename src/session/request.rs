//! What a user can ask for, and the table from each request to its planner.

use std::path::PathBuf;

use crate::base::error::Result;
use crate::disk::{Action, Change, Progress, Undo, Verb};
use crate::games::bullet_hero::{Direction, ExportCollection, Transfer, collections, transfer};
use crate::games::next_run::{self, MergeMods, Reorder, fork};
use crate::library::{Library, Root};
use crate::ops::edit::{details, save};
use crate::ops::import::{self, IfHere};
use crate::ops::undo::{self, Reach};
use crate::ops::{
    Backup, Convert, Copy, Edit, Export, Import, Label, Merge, New, Planner, Proposal, Protect, Prune, Purge, Purpose,
    Rename, RenamePart, Repair, Restore, Save, Service, Star, accept, autosave, backup, convert, copy, create, delete,
    export, git, label, protect, prune, purge, rename, repair, restore, service, tidy,
};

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
    Purge(Purge),
    Label(Label),
    Service(Service),
    Edit(Edit),
    Save(Save),
    New(New),
    Rename(Rename),
    Tidy(Vec<PathBuf>),
    Collect(Vec<PathBuf>),
    RenamePart(RenamePart),
    Reorder(Reorder),
    ExportCollection(ExportCollection),
    ImportCollections(Vec<PathBuf>),
    Import(Import),
    Merge(Merge),
    GitSetup,
    /// The kind of this level.
    Describe(PathBuf),
    Export(Export),
    MergeMods(MergeMods),
    Protect(Protect),
    Unprotect(Vec<PathBuf>),
    Transfer(Transfer),
    Undo(Reach),
    Redo(Reach),
    Star(Star),
    /// Finish or roll back what a crash cut off.
    Settle,
}

impl Request {
    /// Of the folders beside the levels, such as the libraries with the collections.
    pub fn backup_of_other_folders() -> Self {
        Self::Backup(Backup { with_other_folders: true, ..Backup::default() })
    }
    /// Only adds, and so needs no confirmation from a command.
    pub fn only_adds(&self) -> bool {
        matches!(
            self,
            Self::Restore(Restore { as_copy: true, .. })
                | Self::Label(_)
                | Self::Star(_)
                | Self::Service(_)
                | Self::Autosave(_)
                | Self::Accept(_)
                | Self::Backup(_)
                | Self::Copy(_)
                | Self::New(_)
                | Self::Import(Import { if_here: IfHere::Beside, .. })
                | Self::GitSetup
                | Self::ImportCollections(_)
                | Self::Describe(_)
                | Self::Export(_)
                | Self::MergeMods(_)
                | Self::ExportCollection(_)
                | Self::Transfer(Transfer { direction: Direction::IntoLibrary, .. })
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
                | Self::ExportCollection(_)
                | Self::Purge(_)
                | Self::GitSetup
                | Self::Label(_)
                | Self::Star(_)
                | Self::Service(_)
                | Self::Prune(_)
                | Self::Undo(_)
                | Self::Settle
        )
    }

    /// Whether it may put a level where there was none.
    pub fn brings_a_level(&self) -> bool {
        matches!(
            self,
            Self::Copy(_)
                | Self::New(_)
                | Self::Import(_)
                | Self::Rename(_)
                | Self::Restore(_)
                | Self::Undo(_)
                | Self::Redo(_)
        )
    }

    /// Whether it writes among the levels, so that a watcher will hear of it.
    pub fn writes_levels(&self) -> bool {
        !self.only_adds() || self.brings_a_level()
    }

    /// Whether its levels get a version before it and after it. An autosave and a backup have that in their plans.
    pub fn is_versioned(&self) -> bool {
        match self {
            Self::Describe(_) | Self::ImportCollections(_) => false,
            Self::Export(_) | Self::Undo(_) | Self::Redo(_) => true,
            _ => self.can_be_undone(),
        }
    }

    /// Whether it is worth a question though it only adds. The current folder is easily taken for the library, when it
    /// only holds a level that was unpacked there.
    pub fn may_go_astray(&self, root: &Root) -> bool {
        matches!(self, Self::Import(_)) && root.is_assumed
    }

    /// What to say of a plan with no changes in it.
    pub fn nothing_to_do(&self) -> &'static str {
        match self {
            Self::Repair(_) => "Nothing to repair.",
            Self::Undo(_) => "Nothing to undo.",
            Self::Redo(_) => "Nothing to redo.",
            Self::Purge(_) => "Nothing to purge.",
            Self::Reorder(_) => "The order stays as it is.",
            _ => "Nothing to do: no level was chosen.",
        }
    }

    /// Whether a crash's leftovers must be settled before this can be planned.
    pub fn must_wait_for_settling(&self, library: &Library) -> bool {
        let is_asked_for = matches!(self, Self::Repair(_)) && (library.has_litter || !library.late_saves.is_empty());
        !matches!(self, Self::Settle) && (is_asked_for || !library.interrupted.is_empty())
    }
}

/// Reads, and never writes.
pub fn propose(library: &Library, request: &Request, progress: &Progress) -> Result<Proposal> {
    let mut proposal = by_its_planner(&Planner::new(library, progress), request)?;
    for change in &mut proposal.plan.changes {
        if let Some(level) = library.level_at(&change.level) {
            change.name = Some(level.title());
        }
    }
    Ok(proposal)
}

fn by_its_planner(planner: &Planner, request: &Request) -> Result<Proposal> {
    let plan = match request {
        Request::Repair(repair) => return repair::propose(planner, repair),
        Request::Convert(convert) => convert::plan(planner, convert),
        Request::Autosave(levels) => autosave::plan(planner, levels),
        Request::Accept(levels) => accept::plan(planner, levels),
        Request::Backup(backup) => backup::plan(planner, backup),
        Request::Restore(restore) => return restore::propose(planner, restore),
        Request::Copy(copy) if copy.purpose == Purpose::Fork => fork::plan(planner, copy),
        Request::Copy(copy) => copy::plan(planner, copy),
        Request::Delete(levels) => delete::plan(planner, levels),
        Request::Prune(prune) => prune::plan(planner, prune),
        Request::Purge(purge) => purge::plan(planner, *purge),
        Request::Label(label) => label::plan(planner, label),
        Request::Service(service) => service::plan(planner, *service),
        Request::Edit(edit) => details::plan(planner, edit),
        Request::Save(save) => save::plan(planner, save),
        Request::New(new) => create::plan(planner, new),
        Request::Rename(rename) => rename::plan(planner, rename),
        Request::Tidy(levels) => tidy::plan(planner, levels),
        Request::Import(import) => return import::propose(planner, import, collections::arriving),
        Request::Collect(levels) => crate::ops::collect::plan(planner, levels),
        Request::RenamePart(rename) => crate::ops::rename_part::plan(planner, rename),
        Request::Reorder(reorder) => next_run::order::plan(planner, reorder),
        Request::ExportCollection(export) => collections::plan_export(planner, export),
        Request::ImportCollections(sources) => collections::plan_import(planner, sources),
        Request::Export(export) => export::plan(planner, export),
        Request::MergeMods(merge) => next_run::merge::plan(planner, merge),
        Request::Merge(merge) => return crate::ops::merge::propose(planner, merge),
        Request::GitSetup => git::plan(planner),
        Request::Describe(level) => crate::ops::describe::plan(planner, level),
        Request::Protect(protect) => protect::plan(planner, protect),
        Request::Unprotect(levels) => protect::plan_removal(planner, levels),
        Request::Transfer(transfer) => transfer::plan(planner, transfer),
        Request::Undo(reach) => undo::plan(planner, reach, Verb::Undo),
        Request::Redo(reach) => undo::plan(planner, reach, Verb::Redo),
        Request::Star(star) => crate::ops::star::plan(planner, star),
        Request::Settle => Ok(planner.plan(Verb::Repair, settling(planner.library))),
    };
    Ok(plan?.into())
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
