//! What opens on top of the main view, and takes the keys while it is there.

mod pager;
mod picker;
mod plan;

use crossterm::event::Event;
use ratatui::layout::Position;

pub use pager::Pager;
pub use picker::Picker;
pub use plan::PlanDialog;

use super::app::App;
use super::cursor::Step;

pub enum Dialog {
    Plan(Box<PlanDialog>),
    Picker(Box<Picker>),
    Pager(Pager),
}

impl App {
    /// The top dialog is taken off for the while; one that stays open puts itself back.
    pub fn take_dialog_input(&mut self, event: &Event) {
        match self.dialogs.pop() {
            Some(Dialog::Plan(dialog)) => dialog.take_input(event, self),
            Some(Dialog::Picker(picker)) => picker.take_input(event, self),
            Some(Dialog::Pager(pager)) => pager.take_input(event, self),
            None => {}
        }
    }

    /// The wheel gives a `step`; with none it is a click.
    pub fn take_dialog_mouse(&mut self, step: Option<Step>, position: Position) {
        match (self.dialogs.last_mut(), step) {
            (Some(Dialog::Plan(dialog)), Some(step)) => dialog.scroll.step(step),
            (Some(Dialog::Pager(pager)), Some(step)) => pager.scroll.step(step),
            (Some(Dialog::Picker(picker)), Some(step)) => picker.cursor.step(step, picker.shown.len()),
            (Some(Dialog::Picker(picker)), None) => {
                if let Some(row) = picker.cursor.row_at(position).filter(|&row| row < picker.shown.len()) {
                    picker.cursor.at = row;
                    self.take_dialog_input(&Event::Key(crossterm::event::KeyCode::Enter.into()));
                }
            }
            _ => {}
        }
    }
}
