//! Sends each key, paste and click to whatever has the focus.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::app::{App, Focus};
use super::cursor::Step;
use super::editor::Body;
use super::editor::tree::Tree;
use super::field::Field;
use super::keys::{self, Action, Place};
use crate::base::line::Tone;

impl App {
    pub fn take_input(&mut self, event: Event) {
        let event = match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => return,
            // A letter right after Esc reaches us as that letter with Alt.
            Event::Key(key @ KeyEvent { code: KeyCode::Char(_), modifiers: KeyModifiers::ALT, .. }) => {
                self.take_input(Event::Key(KeyCode::Esc.into()));
                Event::Key(key.code.into())
            }
            Event::Key(_) | Event::Paste(_) => event,
            Event::Mouse(mouse) => return self.take_mouse(mouse),
            _ => return,
        };
        let action = |places: &[Place]| event.as_key_event().and_then(|key| keys::action(places, key));
        if self.is_leaving {
            return;
        }
        if self.holds_keys || self.is_loading() {
            // A disk that does not answer must not keep the user here.
            let gives_up = event.as_key_event().is_some_and(|key| key.modifiers == KeyModifiers::CONTROL)
                || (self.is_loading() && self.typed_ahead.is_empty());
            return if gives_up && action(&[Place::Anywhere]) == Some(Action::Quit) {
                self.leave()
            } else {
                self.typed_ahead.push(event)
            };
        }
        self.notice = None;
        self.watching.warnings.clear();
        if !self.dialogs.is_empty() {
            self.take_dialog_input(&event);
        } else if self.editor.is_some() {
            self.take_editor_input(&event);
        } else if self.focus == Focus::Filter {
            self.take_filter_input(&event);
        } else if let Some(action) = action(self.places()) {
            self.act(action);
        } else if self.focus == Focus::History {
            match action(&[Place::Levels, Place::Level]) {
                Some(harmless @ (Action::Filter | Action::Unlock)) => self.act(harmless),
                Some(_) => {
                    self.say(Tone::Plain, "That key works on levels, not on a snapshot. Tab goes back to the list.")
                }
                None => {}
            }
        }
        self.follow_cursor();
    }

    /// Whether reading more keys now could take them from an outside editor.
    pub fn may_need_terminal(&self) -> bool {
        let action = |event: &Event| keys::action(&[Place::Level], event.as_key_event()?);
        self.needs_terminal || self.typed_ahead.iter().any(|event| matches!(action(event), Some(Action::Outside(_))))
    }

    /// Where a key is looked up, in order.
    pub fn places(&self) -> &'static [Place] {
        use Place::*;
        match self.focus {
            _ if self.listing.library.is_none() => &[Start, Anywhere],
            _ if self.shows_start_screen() => &[Start, Root, Anywhere],
            Focus::History => &[History, Lists, Root, Anywhere],
            Focus::Levels | Focus::Filter => &[Lists, Levels, Level, Root, Anywhere],
        }
    }

    fn take_filter_input(&mut self, event: &Event) {
        match event.as_key_event().and_then(|key| keys::action_beside_text(&[Place::Dialog, Place::Lists], key)) {
            Some(Action::Move(step)) => self.listing.cursor.step(step, self.listing.shown.len()),
            Some(Action::Cancel) => {
                (self.listing.filter, self.focus) = (Field::default(), Focus::Levels);
                self.listing.resort();
            }
            Some(_) => self.focus = Focus::Levels,
            None if self.listing.filter.take(event) => self.listing.refilter(),
            None => {}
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
        if let Some(sitting) = &mut self.editor {
            if let Body::Tree(tree @ Tree { prompt: None, .. }) = &mut sitting.body {
                tree.cursor.follow_mouse(step, position, tree.rows.len());
            }
            return;
        }
        let (focus, cursor, length) = match self.preview.cursor.row_at(position) {
            Some(_) => (Focus::History, &mut self.preview.cursor, self.preview.holdings.len()),
            None => (Focus::Levels, &mut self.listing.cursor, self.listing.shown.len()),
        };
        if cursor.follow_mouse(step, position, length) {
            self.focus = focus;
        }
    }
}
