//! Sends each key, paste and click to whatever has the focus.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use crate::base::line::Tone;
use crate::tui::app::App;
use crate::tui::cursor::Step;
use crate::tui::editor::Body;
use crate::tui::field::Field;
use crate::tui::keyboard::Focus;
use crate::tui::keys::{self, Action, Place};

impl App {
    pub(super) fn take_input(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            // A letter right after Esc reaches us as that letter with Alt.
            Event::Key(key @ KeyEvent { code: KeyCode::Char(_), .. })
                if key.modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT =>
            {
                self.take_key(Event::Key(KeyCode::Esc.into()));
                self.take_key(Event::Key(key.code.into()));
            }
            Event::Key(_) | Event::Paste(_) => self.take_key(event),
            Event::Mouse(mouse) => self.take_mouse(mouse),
            _ => {}
        }
    }

    fn take_key(&mut self, event: Event) {
        if self.is_leaving {
            return;
        }
        if self.keyboard.is_held || self.is_loading() {
            return self.hold_key(event);
        }
        self.status.notice = None;
        self.watching.warnings.clear();
        if !self.dialogs.is_empty() {
            self.take_dialog_input(&event);
        } else if self.editing.sitting.is_some() {
            self.take_editor_input(&event);
        } else if self.keyboard.focus == Focus::Filter {
            self.take_filter_input(&event);
        } else if let Some(action) = keys::action_of(self.places(), &event) {
            self.act(action);
        } else if self.keyboard.focus == Focus::History {
            match keys::action_of(&[Place::Levels, Place::Level], &event) {
                Some(harmless @ (Action::Filter | Action::Unlock)) => self.act(harmless),
                Some(_) => self
                    .status
                    .say(Tone::Plain, "That key works on levels, not on a snapshot. Tab goes back to the list."),
                None => {}
            }
        }
        self.follow_cursor();
    }

    /// A disk that does not answer must not keep the user here, so a key that can only mean quitting is not held.
    fn hold_key(&mut self, event: Event) {
        let is_with_control = event.as_key_event().is_some_and(|key| key.modifiers == KeyModifiers::CONTROL);
        let is_first_key = self.is_loading() && self.keyboard.typed_ahead.is_empty();
        if (is_with_control || is_first_key) && keys::action_of(&[Place::Anywhere], &event) == Some(Action::Quit) {
            self.leave();
        } else {
            self.keyboard.typed_ahead.push(event);
        }
    }

    /// Where a key is looked up, in order.
    fn places(&self) -> &'static [Place] {
        use Place::*;
        match self.keyboard.focus {
            _ if self.listing.library.is_none() => &[Start, Anywhere],
            _ if self.shows_start_screen() => &[Start, Root, Anywhere],
            Focus::History => &[History, Lists, Root, Anywhere],
            Focus::Levels | Focus::Filter => &[Lists, Levels, Level, Root, Anywhere],
        }
    }

    fn take_filter_input(&mut self, event: &Event) {
        match keys::action_beside_text(&[Place::Dialog, Place::Lists], event) {
            Some(Action::Move(step)) => self.listing.cursor.step(step, self.listing.shown.len()),
            Some(Action::Cancel) => {
                self.keyboard.focus = Focus::Levels;
                self.listing.filter = Field::default();
                self.listing.resort();
            }
            Some(Action::NextChoice) if self.listing.complete() => {}
            Some(_) => self.keyboard.focus = Focus::Levels,
            None => {
                if self.listing.filter.take(event) {
                    self.listing.take_typing();
                }
            }
        }
    }

    fn take_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let step = match mouse.kind {
            MouseEventKind::ScrollUp => Some(Step::Up),
            MouseEventKind::ScrollDown => Some(Step::Down),
            MouseEventKind::Down(MouseButton::Left) => None,
            _ => return,
        };
        if !self.dialogs.is_empty() {
            return self.take_dialog_mouse(step, position);
        }
        if let Some(sitting) = &mut self.editing.sitting {
            if let Body::Tree(tree) = &mut sitting.body
                && tree.prompt.is_none()
            {
                tree.cursor.follow_mouse(step, position, tree.rows.len());
            }
            return;
        }
        let (focus, cursor, length) = match self.preview.cursor.row_at(position) {
            Some(_) => (Focus::History, &mut self.preview.cursor, self.preview.holdings.len()),
            None => (Focus::Levels, &mut self.listing.cursor, self.listing.shown.len()),
        };
        if cursor.follow_mouse(step, position, length) {
            self.keyboard.focus = focus;
        }
    }
}
