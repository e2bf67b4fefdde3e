//! An editor's work on the disk, and what its answers do.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::form::{Form, Known};
use super::text::Text;
use super::tree::Tree;
use super::{Body, Sitting, Then};
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::disk::Progress;
use crate::disk::drafts::DraftFile;
use crate::history::Settings;
use crate::level::document::Key;
use crate::library::Library;
use crate::ops::Save;
use crate::ops::edit::draft::{self, Draft, Typing};
use crate::ops::edit::{Amendment, Details, OnConflict, Opened};
use crate::session::outside::{OutsideEdit, Returned};
use crate::session::{self, Request};
use crate::tui::app::{App, Msg};
use crate::tui::dialog::{Item, Picker};
use crate::tui::jobs::Ticket;
use crate::tui::workers::{Job, Lane};

pub enum Answer {
    Opened(Box<Sitting>),
    Drafted(Result<()>),
    /// With `None`, the file has changed on disk.
    Saved(Result<Option<Save>>, Then),
    /// With whether it is as it was opened.
    Discarded(PathBuf, bool),
    Drafts(Vec<(PathBuf, Result<Draft>)>, bool),
    Lent(OutsideEdit),
    /// With whether the file has changed on disk meanwhile.
    Returned(OutsideEdit, Returned, bool),
    Failed(Error),
}

/// The root as it is now, with whatever a crash cut off settled.
fn ready_to_change(library: &Library) -> Result<Library> {
    let scan = || Library::scan(&library.root, library.clock);
    let (now, progress) = (scan()?, Progress::default());
    if now.interrupted.is_empty() {
        return Ok(now);
    }
    session::run(&now, &Request::Settle, &session::propose(&now, &Request::Settle, &progress)?.plan, &progress);
    scan()
}

impl Sitting {
    /// An editor that shows `save`. With a `draft`, that came out of one.
    fn of(library: &Library, mut save: Save, typing: Option<Typing>, draft: Option<DraftFile>) -> Result<Box<Self>> {
        let opened = &save.opened;
        let body = match (&save.amendment, &opened.card) {
            (Amendment::Details(details), Some(card)) => {
                Body::Form(Form::of_level(opened.kind(), card, details, Known::of(&library.levels)))
            }
            (Amendment::Details(_), None) => {
                let fault = opened.fault.as_ref().map(ToString::to_string).unwrap_or_default();
                return Err(Error::refused(format!(
                    "{}: {fault}. r repairs it, and V opens it as text",
                    opened.file_name()
                )));
            }
            (Amendment::Values(values), _) if opened.index().is_some() => {
                Body::Tree(Tree::of(opened.clone(), values, typing))
            }
            (Amendment::Text(splices), _) => Body::Text(Text::of(opened, splices)),
            _ => Body::Text(Text::of(opened, &[])),
        };
        save.amendment = body.amendment();
        let countdown = Settings::of(&library.root.path).countdown;
        Ok(Box::new(Self {
            deadline: draft.as_ref().map(|_| library.clock.now() + countdown),
            saved: draft.is_none().then(|| save.amendment.clone()),
            draft: Arc::new(Mutex::new(draft.unwrap_or_else(|| DraftFile::new(&library.root.path)))),
            typing: body.typing(),
            save,
            body,
            is_saving: false,
            problem: None,
            is_approved: false,
            countdown,
            drafting: Ticket::default(),
        }))
    }
}

fn with_draft(draft: &Mutex<DraftFile>, work: impl FnOnce(&mut DraftFile) -> Result<()>) -> Result<()> {
    work(&mut draft.lock().unwrap_or_else(std::sync::PoisonError::into_inner))
}

impl App {
    /// The browser does not end before each of these has answered.
    pub(super) fn edit_job(&mut self, work: impl FnOnce(&Library) -> Result<Answer> + Send + 'static) {
        let Some(library) = self.library() else { return };
        self.unanswered += 1;
        self.jobs.push(Job::new(Lane::Edit, move |post| {
            post(Msg::Editor(Box::new(work(&library).unwrap_or_else(Answer::Failed))))
        }));
    }

    /// Keys wait until it is open: they are meant for it.
    pub fn open_editor(&mut self, path: PathBuf, key: Key, is_form: bool) {
        let is_dry_run = self.options.dry_run;
        self.holds_keys = true;
        self.edit_job(move |library| {
            let mut opened = Opened::read(library, &path, key)?;
            if let Some(opened) = Arc::get_mut(&mut opened).filter(|_| is_dry_run) {
                opened.locked = Some("this is a dry run".into());
            }
            if let Some(reason) = opened.locked.as_ref().filter(|_| is_form) {
                return Err(Error::refused(format!("{} cannot be edited: {reason}", opened.level.name())));
            }
            let blank = if is_form { Amendment::Details(Details::default()) } else { Amendment::Values(Vec::new()) };
            Sitting::of(library, Save::new(opened, blank), None, None).map(Answer::Opened)
        });
    }

    /// Unless the user `asked`, finding none goes without saying.
    pub fn look_for_drafts(&mut self, asked: bool) {
        if !self.options.dry_run {
            self.edit_job(move |library| Ok(Answer::Drafts(draft::abandoned(&library.root.path)?, asked)));
        }
    }

    fn offer_drafts(&mut self, drafts: Vec<(PathBuf, Result<Draft>)>) {
        let mut question = vec![Line::new(Tone::Plain, "There are unsaved changes from an editor that was cut off.")];
        let mut answers = Vec::new();
        for (path, draft) in drafts {
            let reopen = |app: &mut App| {
                app.holds_keys = true;
                app.edit_job(move |library| {
                    let (file, save, typing) = draft::reopen(library, &path)?;
                    Sitting::of(library, save, typing, Some(file)).map(Answer::Opened)
                });
            };
            match draft {
                Ok(draft) => {
                    answers.push(Item::new(
                        format!("Reopen {} ({}, {})", draft.name, draft.key(), self.clock.age(draft.time)),
                        "",
                        reopen,
                    ));
                }
                Err(error) => question.push(Line::led(Tone::Bad, "✗ ", text::sentence(&error.to_string()))),
            }
        }
        answers.push(Item::new("Later: they are kept, and the menu has them", "", |_| {}));
        self.dialogs.push(Picker::dialog("Unsaved changes", question, answers));
    }

    pub(super) fn write_draft(&mut self) {
        let Some(sitting) = &mut self.editor else { return };
        sitting.drafting = Ticket::default();
        let (stub, file, typing, now) =
            (sitting.drafting.stub(), sitting.draft.clone(), sitting.typing.clone(), self.clock.now());
        let save = (sitting.has_unsaved_edits() || typing.is_some()).then(|| sitting.save.clone());
        self.edit_job(move |library| {
            Ok(Answer::Drafted(with_draft(&file, |file| match save {
                _ if stub.is_cancelled() => Ok(()),
                Some(save) => draft::write(file, &library.root.path, &save, typing, now),
                None => file.clear(),
            })))
        });
    }

    pub(super) fn start_save(&mut self, then: Then) {
        let Some(sitting) = &mut self.editor else { return };
        (sitting.is_saving, sitting.deadline) = (true, None);
        let mut save = sitting.save.clone();
        sitting.save.on_conflict = OnConflict::Refuse;
        self.holds_keys |= then == Then::Close;
        self.watching.note_own_change(save.opened.path(), self.clock.now());
        self.edit_job(move |library| {
            let is_saved = ready_to_change(library).and_then(|library| save.commit(&library));
            Ok(Answer::Saved(is_saved.map(|is_saved| is_saved.then_some(save)), then))
        });
    }

    pub(super) fn discard_edit(&mut self) {
        let Some(sitting) = &self.editor else { return };
        if sitting.is_saving {
            return self.say(Tone::Warning, "A save is under way. Try again in a moment.");
        }
        let save = sitting.save.clone();
        self.close_editor();
        self.notice = None;
        self.watching.note_own_change(save.opened.path(), self.clock.now());
        self.edit_job(move |library| {
            save.take_back(&ready_to_change(library)?)
                .map(|is_as_opened| Answer::Discarded(save.opened.path(), is_as_opened))
        });
    }

    pub(super) fn close_editor(&mut self) {
        if let Some(Sitting { draft, save, .. }) = self.editor.take().map(|sitting| *sitting) {
            if let Some(copy) = &save.went_beside {
                self.notice = Some(Line::led(Tone::Good, "✓ ", format!("Your edit is in {copy}")));
            } else if save.continues.is_some() {
                self.notice =
                    Some(Line::led(Tone::Good, "✓ ", format!("Saved {} · u undoes it", save.opened.file_name())));
            }
            self.edit_job(move |_| Ok(Answer::Drafted(with_draft(&draft, DraftFile::clear))));
        }
    }

    pub fn take_editor_answer(&mut self, answer: Answer) {
        self.unanswered -= 1;
        if !matches!(answer, Answer::Drafted(_) | Answer::Discarded(..) | Answer::Lent(_)) {
            self.holds_keys = false;
        }
        match answer {
            Answer::Opened(sitting) => {
                self.close_editor();
                self.listing.reveal(&sitting.save.opened.level.path);
                self.editor = Some(sitting);
            }
            Answer::Drafted(Ok(())) => {}
            Answer::Drafted(Err(error)) => match &mut self.editor {
                Some(sitting) => sitting.problem = Some(format!("No draft is kept: {error}.")),
                None => self.fail(&error),
            },
            Answer::Saved(saved, then) => self.take_save(saved, then),
            Answer::Discarded(level, is_as_opened) => {
                let state = if is_as_opened {
                    "it is as it was when it was opened"
                } else {
                    "it is as another program saved it"
                };
                self.say(Tone::Plain, format!("Discarded: {state}."));
                self.rescan_own([level]);
            }
            Answer::Drafts(none, asked) if none.is_empty() => {
                self.notice = asked.then(|| Line::new(Tone::Plain, "There are no unsaved changes."))
            }
            Answer::Drafts(drafts, _) => self.offer_drafts(drafts),
            Answer::Lent(outside_edit) => self.outside_edit = Some(outside_edit),
            Answer::Returned(outside_edit, returned, is_conflict) => {
                self.take_return(outside_edit, returned, is_conflict)
            }
            Answer::Failed(error) => {
                self.needs_terminal = false;
                self.fail(&error);
            }
        }
    }

    fn take_save(&mut self, saved: Result<Option<Save>>, then: Then) {
        let Some(sitting) = &mut self.editor else { return };
        let level = sitting.save.opened.path();
        sitting.is_saving = false;
        match (saved, self.after_saving.take()) {
            (Ok(Some(Save { opened, amendment, expected, continues, went_beside, .. })), next) => {
                sitting.save = Save { opened, expected, continues, went_beside, ..sitting.save.clone() };
                (sitting.saved, sitting.problem, sitting.is_approved) = (Some(amendment), None, then != Then::CarryOn);
                sitting.deadline = sitting.has_unsaved_edits().then(|| self.clock.now() + sitting.countdown);
                self.write_draft();
                if let Some(then) = next.or((then == Then::Close).then_some(then)) {
                    self.save_edit(then);
                }
            }
            (Ok(None), next) => {
                sitting.problem = Some("It has changed on disk, so nothing was saved. Ctrl-s offers both.".into());
                // A question that pops up would take the keys of someone who is typing.
                if let Some(then) = next.or(Some(then)).filter(|then| *then != Then::CarryOn) {
                    self.ask_about_conflict(then);
                }
            }
            (Err(error), _) => {
                if let Body::Text(text) = &mut sitting.body
                    && then != Then::CarryOn
                {
                    text.go_to_fault(&error.to_string());
                }
                sitting.problem = Some(format!("Not saved: {error}."));
            }
        }
        self.rescan_own([level]);
    }
}
