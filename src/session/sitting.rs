//! An editor's saves, which need no dialog, and taking them back.

use super::Request;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::{Action, Plan, Progress};
use crate::library::Library;
use crate::ops::edit::save::change;
use crate::ops::edit::{Amendment, OnConflict, Opened};
use crate::ops::undo::Reach;
use crate::ops::{Planner, Save};

/// Runs a plan for one level, and gives its entry in the journal.
fn carry_out(library: &Library, request: &Request, plan: &Plan) -> Result<Option<String>> {
    let Some(change) = super::run(library, request, plan, &Progress::default()).changes.pop() else { return Ok(None) };
    change.error.map_or(Ok(change.entry), |error| Err(Error::refused(error)))
}

impl Save {
    /// Saves with no dialog, and gets ready for the sitting's next save. `false`: the file has changed
    /// on disk, and the user has to say what wins.
    pub fn commit(&mut self, library: &Library) -> Result<bool> {
        if self.on_conflict == OnConflict::Overwrite && matches!(self.amendment, Amendment::Details(_)) {
            // Only the fields that were edited need to win.
            let theirs = Opened::read(library, &self.opened.path(), &self.opened.key)
                .ok()
                .filter(|theirs| theirs.card.is_some());
            self.opened = theirs.unwrap_or(self.opened.clone());
        }
        let (progress, is_as_expected) = (Progress::default(), self.on_disk(library) == Some(self.expected));
        let planner = Planner::new(library, &progress);
        let (change, hash) = match change(&planner, self, &library.open(&self.opened.path())) {
            Err(_) if self.on_conflict == OnConflict::Refuse && !is_as_expected && self.opened.level.path.exists() => {
                return Ok(false);
            }
            planned => planned?,
        };
        self.went_beside = change.steps.iter().find_map(|step| match &step.action {
            Action::Write { path, .. } if self.on_conflict == OnConflict::Beside => {
                Some(text::file_name(path).into_owned())
            }
            _ => None,
        });
        let entry = carry_out(library, &Request::Save(self.clone()), &planner.plan("edit", vec![change]))?;
        self.continues = entry.or(self.continues.take().filter(|_| is_as_expected));
        (self.expected, self.on_conflict) = (hash, OnConflict::Refuse);
        Ok(true)
    }

    /// Takes back every save of the sitting. Says whether the document is then as it was opened: another program's
    /// save that the sitting overwrote comes back instead.
    pub fn take_back(&self, library: &Library) -> Result<bool> {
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
        Ok(self.on_disk(&Library::scan(&library.root, library.clock)?) == Some(self.opened.hash))
    }
}
