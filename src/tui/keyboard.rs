//! Where the keys go, and those that have to wait.

use crossterm::event::Event;

use super::keys::{self, Action, Place};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    Levels,
    Filter,
    History,
}

#[derive(Default)]
pub struct Keyboard {
    pub focus: Focus,
    /// To do again once a password has been given.
    pub last_action: Option<Action>,
    /// The next keys are meant for something that is not on screen yet.
    pub is_held: bool,
    /// Those keys, and any that came before the first scan was done.
    pub typed_ahead: Vec<Event>,
}

impl Keyboard {
    pub fn is_about_to_go_outside(&self) -> bool {
        let goes_outside = |event: &Event| matches!(keys::action_of(&[Place::Level], event), Some(Action::Outside(_)));
        self.typed_ahead.iter().any(goes_outside)
    }
}
