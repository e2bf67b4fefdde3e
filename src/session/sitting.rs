//! An editor's saves, which need no dialog, and taking them back.

use super::Request;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::{Action, Plan, Progress, Verb};
use crate::library::Library;
use crate::ops::edit::save::change;
use crate::ops::edit::{Amendment, OnConflict, Opened};
use crate::ops::undo::Reach;
use crate::ops::{Planner, Save};

pub enum Committed {
    Saved,
    /// Nothing was written: the user has to say what wins.
    ChangedOnDisk,
}

/// What a document is once a sitting's saves are taken back.
pub enum TakenBack {
    AsOpened,
    /// A save that the sitting overwrote has come back.
    AsSavedElsewhere,
}

/// Runs a plan for one level, and gives its entry in the journal.
fn carry_out(library: &Library, request: &Request, plan: &Plan) -> Result<Option<String>> {
    let Some(change) = super::run(library, request, plan, &Progress::default()).changes.pop() else { return Ok(None) };
    match change.error {
        Some(error) => Err(Error::refused(error)),
        None => Ok(change.entry),
    }
}

impl Save {
    /// Saves with no dialog, and gets ready for the sitting's next save.
    pub fn commit(&mut self, library: &Library) -> Result<Committed> {
        if self.on_conflict == OnConflict::Overwrite && matches!(self.amendment, Amendment::Details(_)) {
            // Only the fields that were edited need to win.
            if let Ok(theirs) = Opened::read(library, &self.opened.path(), &self.opened.key)
                && theirs.card.is_some()
            {
                self.opened = theirs;
            }
        }
        let progress = Progress::default();
        let is_as_expected = !self.has_conflict(library);
        let planner = Planner::new(library, &progress);
        let (change, hash) = match change(&planner, self, &library.open(&self.opened.path())) {
            Err(_) if self.on_conflict == OnConflict::Refuse && !is_as_expected && self.opened.level.path.exists() => {
                return Ok(Committed::ChangedOnDisk);
            }
            planned => planned?,
        };
        self.went_beside = change.steps.iter().find_map(|step| match &step.action {
            Action::Write { path, .. } if self.on_conflict == OnConflict::Beside => {
                Some(text::file_name(path).into_owned())
            }
            _ => None,
        });
        let entry = carry_out(library, &Request::Save(self.clone()), &planner.plan(Verb::Edit, vec![change]))?;
        if entry.is_some() || !is_as_expected {
            self.continues = entry;
        }
        self.expected = hash;
        self.on_conflict = OnConflict::Refuse;
        Ok(Committed::Saved)
    }

    /// Takes back every save of the sitting.
    pub fn take_back(&self, library: &Library) -> Result<TakenBack> {
        if let Some(entry) = &self.continues {
            let request = Request::Undo(Reach::Entry(entry.clone()));
            let plan = super::propose(library, &request, &Progress::default())?.plan;
            if plan.changes.is_empty() {
                return Err(Error::refused(
                    "its saves are no longer in the undo journal, and stay. Its history has older states",
                ));
            }
            carry_out(library, &request, &plan)?;
        }
        let now = self.on_disk(&Library::scan(&library.root, library.clock)?);
        Ok(if now == Some(self.opened.hash) { TakenBack::AsOpened } else { TakenBack::AsSavedElsewhere })
    }
}
