//! What opens on top of the main view, and takes the keys while it is there.

mod pager;
mod picker;
mod plan;
mod prompt;
mod viewer;

use crossterm::event::Event;
use ratatui::layout::Position;

pub use pager::Pager;
pub use picker::{Item, Picker};
pub use plan::PlanDialog;
pub use prompt::Prompt;
pub use viewer::Viewer;

use super::app::App;
use super::cursor::Step;
use super::editor::form::Form;
use super::keys::{self, Action, Place};
use crate::session::Request;

pub enum Dialog {
    Plan(Box<PlanDialog>),
    Picker(Box<Picker>),
    Pager(Pager),
    Viewer(Box<Viewer>),
    Prompt(Box<Prompt>),
    /// Tags and authors for the marked levels.
    Tagging(Form),
}

impl App {
    /// The top dialog is taken off for the while; one that stays open puts itself back.
    pub fn take_dialog_input(&mut self, event: &Event) {
        match self.dialogs.pop() {
            Some(Dialog::Plan(dialog)) => dialog.take_input(event, self),
            Some(Dialog::Picker(picker)) => picker.take_input(event, self),
            Some(Dialog::Pager(pager)) => pager.take_input(event, self),
            Some(Dialog::Prompt(prompt)) => prompt.take_input(event, self),
            Some(Dialog::Viewer(viewer)) => viewer.take_input(event, self),
            Some(Dialog::Tagging(form)) => self.take_tagging_input(form, event),
            None => {}
        }
    }

    fn take_tagging_input(&mut self, mut form: Form, event: &Event) {
        let action = event.as_key_event().and_then(|key| keys::action_beside_text(&[Place::Editor, Place::Form], key));
        match form.take(action, event) {
            Some(Action::Leave) => {}
            Some(_) => {
                let levels = self.listing.targets().iter().map(|level| level.path.clone()).collect();
                self.propose(PlanDialog::new(format!("Edit {}", self.subject()), Request::Edit(form.edit(levels))));
            }
            None => self.dialogs.push(Dialog::Tagging(form)),
        }
    }

    /// The wheel gives a `step`; with none it is a click.
    pub fn take_dialog_mouse(&mut self, step: Option<Step>, position: Position) {
        match (self.dialogs.last_mut(), step) {
            (Some(Dialog::Plan(dialog)), Some(step)) => dialog.scroll.step(step),
            (Some(Dialog::Viewer(viewer)), Some(step)) => {
                viewer.act(Action::Zoom(if step == Step::Up { 1 } else { -1 }))
            }
            (Some(Dialog::Pager(pager)), Some(step)) => pager.scroll.step(step),
            (Some(Dialog::Picker(picker)), _) => {
                let is_hit = picker.cursor.follow_mouse(step, position, picker.shown.len());
                if is_hit && step.is_none() {
                    self.take_dialog_input(&Event::Key(crossterm::event::KeyCode::Enter.into()));
                }
            }
            _ => {}
        }
    }
}
