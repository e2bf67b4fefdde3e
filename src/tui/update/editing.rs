//! An editor's life in the browser: opening, drafts, saves, leaving, and the way to `$EDITOR` and back.

use std::path::PathBuf;
use std::process::ExitStatus;

use crossterm::event::Event;

use crate::base::error::Result;
use crate::base::line::Tone;
use crate::level::Role;
use crate::level::document::Key;
use crate::ops::Save;
use crate::session::outside::{OutsideEdit, Returned};
use crate::session::sitting::TakenBack;
use crate::tui::app::App;
use crate::tui::dialog::{Dialog, Help, PlanDialog, menus, questions};
use crate::tui::editor::{AfterSave, Tool};
use crate::tui::jobs::editing::EditJob;
use crate::tui::keys::{Action, Place};
use crate::tui::message::{DraftSearch, EditorMsg, Job, Msg};
use crate::tui::workers::Lane;

impl App {
    pub(super) fn start_edit_job(&mut self, job: EditJob) {
        let Some(library) = self.library() else { return };
        self.editing.jobs_under_way += 1;
        self.jobs.push(Job::new(Lane::Edit, move |post| {
            post(Msg::Editor(Box::new(job.run(&library).unwrap_or_else(EditorMsg::Failed))));
        }));
    }

    /// Keys wait until it is open: they are meant for it.
    pub(super) fn open_document(&mut self, level: PathBuf, key: Key, tool: Tool) {
        let is_dry_run = self.options.dry_run;
        if tool == Tool::Outside {
            if is_dry_run {
                return self.status.say(Tone::Warning, "This is a dry run, and the editor needs a file to work on.");
            }
            if !self.status.check_free() {
                return;
            }
            self.editing.needs_terminal = true;
        }
        self.keyboard.is_held = true;
        self.start_edit_job(EditJob::Open { level, key, tool, is_dry_run });
    }

    pub fn editor_has_ended(&mut self, edit: OutsideEdit, ended: std::io::Result<ExitStatus>) {
        self.editing.needs_terminal = false;
        self.start_edit_job(EditJob::TakeBack(edit, ended));
    }

    pub(super) fn take_editor_input(&mut self, event: &Event) {
        let Some(sitting) = &mut self.editing.sitting else { return };
        let passed_on = sitting.take_input(event);
        if sitting.note_edits(self.clock.now()) {
            self.write_draft();
        }
        match passed_on {
            Some(Action::Save) => self.save_edit(AfterSave::Approve),
            Some(Action::Finish) => self.save_edit(AfterSave::Close),
            Some(Action::Leave) => self.leave_editor(),
            Some(Action::OtherDocument) => self.switch_document(),
            Some(Action::Help) => self.dialogs.push(Dialog::Help(Help::for_places(&[Place::Editor, Place::Tree]))),
            _ => {}
        }
    }

    pub(super) fn tick_editor(&mut self) {
        let is_due = self.editing.sitting.as_ref().is_some_and(|sitting| sitting.is_due(self.clock.now()));
        // A question that is open may be about this very save.
        if is_due && !matches!(self.dialogs.last(), Some(Dialog::Picker(_))) {
            self.save_edit(AfterSave::CarryOn);
        }
    }

    fn write_draft(&mut self) {
        let Some(sitting) = &mut self.editing.sitting else { return };
        let job = sitting.drafting.renew();
        let file = sitting.draft.clone();
        let typing = sitting.typing.clone();
        let next = if sitting.has_unsaved_edits() || typing.is_some() {
            EditJob::WriteDraft { job, file, save: sitting.save.clone(), typing, time: self.clock.now() }
        } else {
            EditJob::ClearDraft(file)
        };
        self.start_edit_job(next);
    }

    pub(super) fn save_edit(&mut self, then: AfterSave) {
        let Some(sitting) = &mut self.editing.sitting else { return };
        if sitting.is_saving {
            // The next save has to know how this one left the file.
            self.editing.next_save = Some(then);
        } else if sitting.has_unsaved_edits() {
            let save = sitting.begin_save();
            if then == AfterSave::Close {
                self.keyboard.is_held = true;
            }
            self.watching.note_own_change(save.opened.path(), self.clock.now());
            self.start_edit_job(EditJob::Save(save, then));
        } else {
            sitting.is_approved = true;
            if then == AfterSave::Close {
                self.close_editor();
            }
        }
    }

    fn leave_editor(&mut self) {
        match &self.editing.sitting {
            Some(sitting) if !sitting.may_close_unasked() => self.dialogs.push(questions::leaving_editor(sitting)),
            _ => self.close_editor(),
        }
    }

    fn switch_document(&mut self) {
        let Some(sitting) = &self.editing.sitting else { return };
        let opened = &sitting.save.opened;
        if sitting.has_unsaved_edits() || sitting.is_saving {
            self.status.say(Tone::Warning, "Save this file first, with Ctrl-s.");
        } else if opened.kind().layout.has(Role::Data) || opened.level.reading.companions().next().is_some() {
            self.dialogs.push(menus::documents(&opened.level, Tool::Raw));
        } else {
            let other = if opened.key.role == Role::Level { Role::Metadata } else { Role::Level };
            self.open_document(opened.path(), other.into(), Tool::Raw);
        }
    }

    pub(super) fn discard_edit(&mut self) {
        let Some(sitting) = &self.editing.sitting else { return };
        if sitting.is_saving {
            return self.status.say(Tone::Warning, "A save is under way. Try again in a moment.");
        }
        let save = sitting.save.clone();
        self.close_editor();
        self.status.notice = None;
        self.watching.note_own_change(save.opened.path(), self.clock.now());
        self.start_edit_job(EditJob::Discard(save));
    }

    pub(super) fn close_editor(&mut self) {
        let Some(sitting) = self.editing.sitting.take() else { return };
        if let Some(copy) = &sitting.save.went_beside {
            self.status.say_done(format!("Your edit is in {copy}"));
        } else if sitting.has_saved() {
            self.status.say_done(format!("Saved {} · u undoes it", sitting.save.opened.file_name()));
        }
        self.start_edit_job(EditJob::ClearDraft(sitting.draft));
    }

    pub(super) fn take_editor_message(&mut self, message: EditorMsg) {
        self.editing.jobs_under_way -= 1;
        if !matches!(message, EditorMsg::Drafted(_) | EditorMsg::Discarded(..) | EditorMsg::ReadyToGoOutside(_)) {
            self.keyboard.is_held = false;
        }
        match message {
            EditorMsg::Opened(sitting) => {
                self.close_editor();
                self.listing.reveal(&sitting.save.opened.level.path);
                self.editing.sitting = Some(sitting);
            }
            EditorMsg::Drafted(Ok(())) => {}
            EditorMsg::Drafted(Err(error)) => match &mut self.editing.sitting {
                Some(sitting) => sitting.problem = Some(format!("No draft is kept: {error}.")),
                None => self.fail(&error),
            },
            EditorMsg::Saved(saved, then) => self.take_save(*saved, then),
            EditorMsg::Discarded(level, taken_back) => {
                let state = match taken_back {
                    TakenBack::AsOpened => "it is as it was when it was opened",
                    TakenBack::AsSavedElsewhere => "it is as another program saved it",
                };
                self.status.say(Tone::Plain, format!("Discarded: {state}."));
                self.rescan_own([level]);
            }
            EditorMsg::Drafts(drafts, _) if !drafts.is_empty() => {
                self.dialogs.push(questions::drafts(drafts, self.clock))
            }
            EditorMsg::Drafts(_, DraftSearch::Asked) => self.status.say(Tone::Plain, "There are no unsaved changes."),
            EditorMsg::Drafts(_, DraftSearch::AtStart) => self.status.notice = None,
            EditorMsg::ReadyToGoOutside(edit) => self.editing.outside_edit = Some(edit),
            EditorMsg::BackFromOutside(edit, returned) => match returned {
                Returned::Unchanged => self.status.say(Tone::Plain, "Nothing was changed."),
                Returned::Ready(save) => self.propose(PlanDialog::of_outside_edit(&edit, *save)),
                Returned::Faulty(cause) => self.dialogs.push(questions::outside_fault(edit, &cause)),
            },
            EditorMsg::BackInConflict(edit, save) => self.dialogs.push(questions::outside_conflict(&edit, &save)),
            EditorMsg::Failed(error) => {
                self.editing.needs_terminal = false;
                self.fail(&error);
            }
        }
    }

    fn take_save(&mut self, saved: Result<Option<Save>>, then: AfterSave) {
        let Some(sitting) = &mut self.editing.sitting else { return };
        let level = sitting.save.opened.path();
        let next_save = self.editing.next_save.take();
        sitting.is_saving = false;
        match saved {
            Ok(Some(done)) => {
                sitting.note_saved(done, then, self.clock.now());
                self.write_draft();
                if let Some(next) = next_save {
                    self.save_edit(next);
                } else if then == AfterSave::Close {
                    // This saves what was typed meanwhile, or else closes.
                    self.save_edit(then);
                }
            }
            Ok(None) => {
                sitting.problem = Some("It has changed on disk, so nothing was saved. Ctrl-s offers both.".into());
                let then = next_save.unwrap_or(then);
                // A question that pops up would take the keys of someone who is typing.
                if then != AfterSave::CarryOn {
                    self.dialogs.push(questions::conflict(&sitting.save, then));
                }
            }
            Err(error) => sitting.note_failure(&error, then),
        }
        self.rescan_own([level]);
    }
}
