//! A text to read and close: help, the log, a verdict, a failure.

use crossterm::event::Event;

use super::Reply;
use crate::base::line::{Line, Tone};
use crate::base::text;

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

    pub fn help() -> Self {
        let mut groups: Vec<_> = keys::groups().filter(|(place, _)| *place != Place::Start).collect();
        groups.sort_by_key(|(place, _)| ![Place::Level, Place::Root].contains(place));
        let mut lines = Vec::new();
        for (place, group) in groups {
            lines.push(Line::new(Tone::Strong, place.heading()));
            for binding in group {
                let keys = if binding.keys.is_empty() { "(menu)".into() } else { binding.keys.join(" ") };
                lines.push(Line::led(Tone::Accent, format!("  {} ", text::fit(&keys, 15)), binding.help));
            }
            lines.push(Line::blank());
        }
        lines.push(Line::new(Tone::Faint, "✓ sound   ✗ broken   ! has a warning   · not checked yet   * marked"));
        Self::new("Keys", lines)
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
