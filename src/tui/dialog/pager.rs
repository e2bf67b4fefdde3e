//! A text to read and close: the log, a verdict, a failure.

use crossterm::event::Event;

use super::Reply;
use crate::base::line::Line;
use crate::tui::cursor::Scroll;
use crate::tui::keys::{self, Action, Place};

pub struct Pager {
    pub title: String,
    pub lines: Vec<Line>,
    pub scroll: Scroll,
}

impl Pager {
    pub fn new(title: &str, lines: Vec<Line>) -> Self {
        Self { title: title.to_owned(), lines, scroll: Scroll::default() }
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        match keys::action_of(&[Place::Dialog, Place::Lists, Place::Anywhere], event) {
            Some(Action::Accept | Action::Cancel | Action::Help) => return Reply::Cancelled,
            Some(Action::Move(step)) => self.scroll.step(step),
            _ => {}
        }
        Reply::Open
    }
}
