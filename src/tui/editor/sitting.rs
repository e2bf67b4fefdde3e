//! A sitting in an editor: what is on screen, what is saved, and the countdown between them.

use std::sync::{Arc, Mutex};

use chrono::TimeDelta;
use crossterm::event::Event;

use super::form::{Form, Known};
use super::text::Text;
use super::tree::Tree;
use crate::base::clock::Time;
use crate::base::error::{Error, Result};
use crate::disk::drafts::DraftFile;
use crate::history::Settings;
use crate::library::Library;
use crate::ops::Save;
use crate::ops::edit::draft::Typing;
use crate::ops::edit::{Amendment, OnConflict};
use crate::tui::keys::{self, Action, Place};
use crate::tui::ticket::Ticket;

pub enum Body {
    Form(Form),
    Tree(Tree),
    Text(Text),
}

impl Body {
    fn showing(save: &Save, typing: Option<Typing>, library: &Library) -> Result<Self> {
        let opened = &save.opened;
        Ok(match (&save.amendment, &opened.card) {
            (Amendment::Details(details), Some(card)) => {
                Self::Form(Form::of_level(opened.kind(), card, &opened.settings, details, Known::of(&library.levels)))
            }
            (Amendment::Details(_), None) => {
                let fault = opened.fault.as_ref().map(ToString::to_string).unwrap_or_default();
                let file = opened.file_name();
                return Err(Error::refused(format!("{file}: {fault}. r repairs it, and V opens it as text")));
            }
            (Amendment::Values(values), _) if opened.index().is_some() => {
                Self::Tree(Tree::of(opened.clone(), values, typing))
            }
            (Amendment::Text(splices), _) => Self::Text(Text::of(opened, splices)),
            _ => Self::Text(Text::of(opened, &[])),
        })
    }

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AfterSave {
    /// The countdown ran out.
    CarryOn,
    /// The user asked for it, so leaving need not ask.
    Approve,
    Close,
}

pub struct Sitting {
    /// With the amendment as it is on screen.
    pub save: Save,
    pub body: Body,
    pub typing: Option<Typing>,
    /// What the file holds. `None` after a crash, when that is not known.
    saved: Option<Amendment>,
    /// When the unsaved edits are saved by themselves.
    pub deadline: Option<Time>,
    countdown: TimeDelta,
    pub is_saving: bool,
    pub is_approved: bool,
    /// Why the last save, or the draft, failed.
    pub problem: Option<String>,
    pub draft: Arc<Mutex<DraftFile>>,
    /// A newer draft makes one that still waits needless.
    pub drafting: Ticket,
}

impl Sitting {
    /// An editor that shows `save`. With a `draft`, that came out of one. It reads the root's settings, so a job makes it.
    pub fn of(
        library: &Library,
        mut save: Save,
        typing: Option<Typing>,
        draft: Option<DraftFile>,
    ) -> Result<Box<Self>> {
        let body = Body::showing(&save, typing, library)?;
        save.amendment = body.amendment();
        let countdown = Settings::of(&library.root.path).countdown;
        let is_reopened = draft.is_some();
        Ok(Box::new(Self {
            typing: body.typing(),
            saved: if is_reopened { None } else { Some(save.amendment.clone()) },
            deadline: if is_reopened { Some(library.clock.now() + countdown) } else { None },
            save,
            body,
            countdown,
            is_saving: false,
            is_approved: false,
            problem: None,
            draft: Arc::new(Mutex::new(draft.unwrap_or_else(|| DraftFile::new(&library.root.path)))),
            drafting: Ticket::default(),
        }))
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.saved.as_ref() != Some(&self.save.amendment)
    }

    pub fn has_saved(&self) -> bool {
        self.save.continues.is_some()
    }

    pub fn is_due(&self, now: Time) -> bool {
        !self.is_saving && self.deadline.is_some_and(|due| due <= now)
    }

    pub fn may_close_unasked(&self) -> bool {
        !self.has_unsaved_edits() && (self.is_approved || !self.has_saved())
    }

    /// Gives back an action that is not the editor's own.
    pub fn take_input(&mut self, event: &Event) -> Option<Action> {
        const IN_TREE: &[Place] = &[Place::Editor, Place::Tree, Place::Lists, Place::Anywhere];
        match &mut self.body {
            Body::Form(form) => form.take(event),
            Body::Tree(tree) if tree.prompt.is_some() => tree.take(keys::action_beside_text(IN_TREE, event), event),
            Body::Tree(tree) => tree.take(keys::action_of(IN_TREE, event), event),
            Body::Text(text) => text.take(event),
        }
    }

    /// After each key: the first unsaved edit starts the countdown. Says whether anything was edited.
    pub fn note_edits(&mut self, now: Time) -> bool {
        let amendment = self.body.amendment();
        let typing = self.body.typing();
        if amendment == self.save.amendment && typing == self.typing {
            return false;
        }
        self.save.amendment = amendment;
        self.typing = typing;
        self.problem = None;
        self.count_down(now);
        true
    }

    fn count_down(&mut self, now: Time) {
        if !self.has_unsaved_edits() {
            self.deadline = None;
        } else if self.deadline.is_none() {
            self.deadline = Some(now + self.countdown);
        }
    }

    /// What to save. An answer to a conflict holds for this save only.
    pub fn begin_save(&mut self) -> Save {
        self.is_saving = true;
        self.deadline = None;
        let save = self.save.clone();
        self.save.on_conflict = OnConflict::Refuse;
        save
    }

    /// The user may have typed on while `done` was saved.
    pub fn note_saved(&mut self, done: Save, then: AfterSave, now: Time) {
        let Save { opened, amendment, expected, continues, went_beside, .. } = done;
        self.save = Save { opened, expected, continues, went_beside, ..self.save.clone() };
        self.saved = Some(amendment);
        self.problem = None;
        self.is_approved = then != AfterSave::CarryOn;
        self.deadline = None;
        self.count_down(now);
    }

    pub fn note_failure(&mut self, error: &Error, then: AfterSave) {
        if then != AfterSave::CarryOn
            && let Body::Text(text) = &mut self.body
        {
            text.go_to_fault(error.position());
        }
        self.problem = Some(format!("Not saved: {error}."));
    }
}
