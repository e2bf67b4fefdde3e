//! A sitting in an editor: its draft, its countdown, its saves, and leaving it.

pub mod form;
mod jobs;
mod outside;
pub mod text;
pub mod tree;

use std::sync::{Arc, Mutex};

use chrono::TimeDelta;
use crossterm::event::Event;

pub use jobs::Answer;

use super::app::App;
use super::dialog::{Item, Picker};
use super::jobs::Ticket;
use super::keys::{self, Action, Place};
use crate::base::clock::Time;
use crate::base::line::{Line, Tone};
use crate::disk::drafts::DraftFile;
use crate::level::Role;
use crate::ops::Save;
use crate::ops::edit::draft::Typing;
use crate::ops::edit::{Amendment, OnConflict};
use form::Form;
use text::Text;
use tree::Tree;

pub enum Body {
    Form(Form),
    Tree(Tree),
    Text(Text),
}

impl Body {
    fn amendment(&self) -> Amendment {
        match self {
            Self::Form(form) => Amendment::Details(form.details()),
            Self::Tree(tree) => Amendment::Values(tree.values()),
            Self::Text(text) => Amendment::Text(text.splices.clone()),
        }
    }

    fn typing(&self) -> Option<Typing> {
        if let Self::Tree(tree) = self { tree.typing() } else { None }
    }
}

pub struct Sitting {
    /// With the amendment as it is on screen.
    pub save: Save,
    pub body: Body,
    /// When the unsaved edits are saved by themselves.
    pub deadline: Option<Time>,
    pub is_saving: bool,
    /// Why the last save, or the draft, failed.
    pub problem: Option<String>,
    /// What the file holds. `None` after a crash, when that is not known.
    saved: Option<Amendment>,
    typing: Option<Typing>,
    /// The user asked for the last save, so leaving need not ask.
    is_approved: bool,
    countdown: TimeDelta,
    draft: Arc<Mutex<DraftFile>>,
    /// A newer draft makes one that still waits needless.
    drafting: Ticket,
}

impl Sitting {
    pub fn has_unsaved_edits(&self) -> bool {
        self.saved.as_ref() != Some(&self.save.amendment)
    }

    pub fn has_saved(&self) -> bool {
        self.save.continues.is_some()
    }

    fn has_text_field(&self) -> bool {
        !matches!(&self.body, Body::Tree(tree) if tree.prompt.is_none())
    }
}

/// What comes after a save.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    /// The countdown ran out.
    CarryOn,
    Approve,
    Close,
}

impl App {
    pub fn take_editor_input(&mut self, event: &Event) {
        let Some(sitting) = &mut self.editor else { return };
        let places: &[Place] = match &sitting.body {
            Body::Form(_) => &[Place::Editor, Place::Form],
            Body::Tree(_) => &[Place::Editor, Place::Tree, Place::Lists, Place::Anywhere],
            Body::Text(_) => &[Place::Editor],
        };
        let lookup = if sitting.has_text_field() { keys::action_beside_text } else { keys::action };
        let action = event.as_key_event().and_then(|key| lookup(places, key));
        let is_locked = sitting.save.opened.locked.is_some();
        let passed_on = match &mut sitting.body {
            Body::Form(form) => form.take(action, event),
            Body::Tree(tree) => tree.take(action, event),
            Body::Text(text) => text.take(action, event, is_locked),
        };
        self.note_edit();
        match passed_on {
            Some(Action::Save) => self.save_edit(Then::Approve),
            Some(Action::Finish) => self.save_edit(Then::Close),
            Some(Action::Leave) => self.leave_editor(),
            Some(Action::OtherDocument) => self.switch_document(),
            Some(Action::Help) => self.act(Action::Help),
            _ => {}
        }
    }

    /// After each key: the first unsaved edit starts the countdown, and every one is drafted.
    fn note_edit(&mut self) {
        let Some(sitting) = &mut self.editor else { return };
        let (amendment, typing) = (sitting.body.amendment(), sitting.body.typing());
        if (&amendment, &typing) == (&sitting.save.amendment, &sitting.typing) {
            return;
        }
        (sitting.save.amendment, sitting.typing, sitting.problem) = (amendment, typing, None);
        let deadline = sitting.deadline.unwrap_or(self.clock.now() + sitting.countdown);
        sitting.deadline = Some(deadline).filter(|_| sitting.has_unsaved_edits());
        self.write_draft();
    }

    pub fn tick_editor(&mut self) {
        let is_due =
            |sitting: &Sitting| !sitting.is_saving && sitting.deadline.is_some_and(|due| due <= self.clock.now());
        // A question that is open may be about this very save.
        if self.editor.as_deref().is_some_and(is_due)
            && !matches!(self.dialogs.last(), Some(super::dialog::Dialog::Picker(_)))
        {
            self.save_edit(Then::CarryOn);
        }
    }

    fn save_edit(&mut self, then: Then) {
        let Some(sitting) = &mut self.editor else { return };
        if sitting.is_saving {
            // The next save has to know how this one left the file.
            return self.after_saving = Some(then);
        }
        if sitting.has_unsaved_edits() {
            return self.start_save(then);
        }
        sitting.is_approved = true;
        if then == Then::Close {
            self.close_editor();
        }
    }

    fn leave_editor(&mut self) {
        let Some(sitting) = &self.editor else { return };
        if !sitting.has_unsaved_edits() && (sitting.is_approved || !sitting.has_saved()) {
            return self.close_editor();
        }
        let state =
            if sitting.has_unsaved_edits() { "There are unsaved changes." } else { "Your changes were autosaved." };
        let answers = vec![
            Item::new("Save and leave", "s", |app| app.save_edit(Then::Close)),
            Item::new("Discard: go back to how it was when it was opened", "d", App::discard_edit),
            Item::new("Cancel: keep editing", "c", |_| {}),
        ];
        self.dialogs.push(Picker::dialog("Leave?", vec![Line::new(Tone::Plain, state)], answers));
    }

    fn switch_document(&mut self) {
        let Some(sitting) = &self.editor else { return };
        if sitting.has_unsaved_edits() || sitting.is_saving {
            return self.say(Tone::Warning, "Save this file first, with Ctrl-s.");
        }
        if sitting.save.opened.kind().layout.is_project() {
            return self.dialogs.push(Picker::of_documents(&sitting.save.opened.level, false));
        }
        let (path, role) = (sitting.save.opened.path(), sitting.save.opened.key.role);
        self.open_editor(path, if role == Role::Level { Role::Metadata } else { Role::Level }.into(), false);
    }

    fn ask_about_conflict(&mut self, then: Then) {
        let Some(sitting) = &self.editor else { return };
        let resolve = move |how, then| {
            move |app: &mut App| {
                app.editor.iter_mut().for_each(|sitting| sitting.save.on_conflict = how);
                app.save_edit(then);
            }
        };
        let answers = [
            Item::new(
                "Keep both: mine goes beside it as a conflict copy",
                "b",
                resolve(OnConflict::Beside, Then::Close),
            ),
            Item::new("Save mine; undo brings the other back", "m", resolve(OnConflict::Overwrite, then)),
            Item::new("Take the one on disk, and drop my unsaved changes", "t", App::close_editor),
        ];
        let question = conflict_question(&sitting.save);
        self.dialogs.push(Picker::dialog("Changed on disk", question, answers.into()));
    }
}

fn conflict_question(save: &Save) -> Vec<Line> {
    let (file, name) = (save.opened.file_name(), save.opened.level.name());
    vec![Line::led(Tone::Warning, "! ", format!("The {file} of {name} has changed on disk since you opened it."))]
}
