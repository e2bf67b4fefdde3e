//! A file that does not load, as text to put right. It is often one line of many megabytes,
//! so rows are cut from the bytes around the cursor and nothing is ever laid out whole.
//! ratatui-textarea keeps lines of UTF-8, so it could neither do that nor keep a stray byte as it is.

use std::cell::Cell;
use std::ops::Range;

use crossterm::event::{Event, KeyCode, KeyModifiers};

use crate::base::position::Position;
use crate::ops::edit::{Opened, Splice};
use crate::tui::keys::{self, Action, Place};

pub struct Text {
    pub bytes: Vec<u8>,
    pub splices: Vec<Splice>,
    pub at: usize,
    is_locked: bool,
    drawn: Cell<Drawn>,
}

#[derive(Clone, Copy)]
struct Drawn {
    bytes_in_a_row: usize,
    rows: usize,
    /// Where the first row starts.
    top: Option<usize>,
}

#[derive(Clone, Copy)]
enum Way {
    Up,
    Down,
}

impl Text {
    pub fn of(opened: &Opened, splices: &[Splice]) -> Self {
        let mut text = Self {
            bytes: opened.bytes.clone(),
            splices: splices.to_vec(),
            at: 0,
            is_locked: opened.locked.is_some(),
            drawn: Cell::new(Drawn { bytes_in_a_row: 70, rows: 16, top: None }),
        };
        for splice in splices.iter() {
            splice.apply(&mut text.bytes);
        }
        match (splices.last(), &opened.fault) {
            (Some(last), _) => text.at = last.at.saturating_add(last.inserted.len()).min(text.bytes.len()),
            (None, Some(fault)) => text.go_to_fault(fault.cause().position),
            (None, None) => {}
        }
        text
    }

    pub fn go_to_fault(&mut self, position: Option<Position>) {
        if let Some(position) = position {
            self.at = position.offset_in(&self.bytes);
        }
    }

    /// The start of the character that `at` lies in. A stray byte is a character of its own.
    fn floor(&self, at: usize) -> usize {
        let covers = |start: &usize| start + self.length_at(*start) > at;
        (at.saturating_sub(3)..at).find(covers).unwrap_or(at)
    }

    fn length_at(&self, at: usize) -> usize {
        let start = self.bytes.get(at..self.bytes.len().min(at + 4)).unwrap_or_default();
        start.utf8_chunks().next().map_or(0, |chunk| chunk.valid().chars().next().map_or(1, char::len_utf8))
    }

    /// The row that holds `at`, without its line break. A long line is cut every so many bytes from its start.
    fn row(&self, at: usize) -> Range<usize> {
        let width = self.drawn.get().bytes_in_a_row;
        let line = memchr::memrchr(b'\n', &self.bytes[..at]).map_or(0, |newline| newline + 1);
        let cut = |row: usize| self.floor((line + row * width).min(self.bytes.len() + 1));
        let row = (at - line) / width;
        let row = row + usize::from(cut(row + 1) <= at);
        let (start, end) = (cut(row), cut(row + 1).min(self.bytes.len()));
        start..memchr::memchr(b'\n', &self.bytes[start..end]).map_or(end, |newline| start + newline)
    }

    fn beside(&self, row: &Range<usize>, way: Way) -> Option<Range<usize>> {
        match way {
            Way::Up => Some(self.row(row.start.checked_sub(1)?)),
            // A long line goes on with no line break to step over.
            Way::Down if self.row(row.end) != *row => Some(self.row(row.end)),
            Way::Down if row.end < self.bytes.len() => Some(self.row(row.end + 1)),
            Way::Down => None,
        }
    }

    fn rows_from(&self, first: Range<usize>, way: Way) -> impl Iterator<Item = Range<usize>> {
        std::iter::successors(Some(first), move |row| self.beside(row, way))
    }

    /// The row that is `count` rows from the cursor's, or else the last one that way.
    fn row_away(&self, way: Way, count: usize) -> Range<usize> {
        self.rows_from(self.cursor_row(), way).take(count + 1).last().unwrap_or_default()
    }

    /// The rows to draw, with the cursor's among them.
    pub fn window(&self, width: usize, height: usize) -> Vec<Range<usize>> {
        let drawn = Drawn { bytes_in_a_row: width.max(8), rows: height, ..self.drawn.get() };
        self.drawn.set(drawn);
        let screen_from = |first| self.rows_from(first, Way::Down).take(height).collect::<Vec<_>>();
        let mut shown = drawn.top.map(|top| screen_from(self.row(top.min(self.bytes.len())))).unwrap_or_default();
        if !shown.contains(&self.cursor_row()) {
            shown = screen_from(self.row_away(Way::Up, height / 2));
        }
        self.drawn.set(Drawn { top: shown.first().map(|row| row.start), ..drawn });
        shown
    }

    pub fn cursor_row(&self) -> Range<usize> {
        self.row(self.at)
    }

    /// Gives back an action that is not the text's own.
    pub fn take(&mut self, event: &Event) -> Option<Action> {
        if let Some(action) = keys::action_beside_text(&[Place::Editor], event) {
            return Some(action);
        }
        let before = self.floor(self.at.saturating_sub(1));
        let after = self.at + self.length_at(self.at);
        let (removed, inserted) = match event {
            Event::Paste(pasted) => (self.at..self.at, pasted.replace("\r\n", "\n").replace('\r', "\n")),
            Event::Key(key) => match key.code {
                KeyCode::Char(letter) if !key.modifiers.contains(KeyModifiers::CONTROL) => {
                    (self.at..self.at, letter.into())
                }
                KeyCode::Enter => (self.at..self.at, "\n".into()),
                KeyCode::Backspace => (before..self.at, String::new()),
                KeyCode::Delete => (self.at..after, String::new()),
                other => {
                    self.step(other, before, after);
                    return None;
                }
            },
            _ => return None,
        };
        if !self.is_locked && (!removed.is_empty() || !inserted.is_empty()) {
            let splice = Splice { at: removed.start, removed: removed.len(), inserted };
            splice.apply(&mut self.bytes);
            self.at = splice.at + splice.inserted.len();
            self.splices.push(splice);
        }
        None
    }

    fn step(&mut self, key: KeyCode, before: usize, after: usize) {
        let own = self.cursor_row();
        let page = self.drawn.get().rows;
        let rows_away = |way, count| {
            let row = self.row_away(way, count);
            self.floor((row.start + self.at - own.start).min(row.end))
        };
        self.at = match key {
            KeyCode::Left => before,
            KeyCode::Right => after,
            KeyCode::Home => own.start,
            KeyCode::End => own.end,
            KeyCode::Up => rows_away(Way::Up, 1),
            KeyCode::Down => rows_away(Way::Down, 1),
            KeyCode::PageUp => rows_away(Way::Up, page),
            KeyCode::PageDown => rows_away(Way::Down, page),
            _ => self.at,
        };
    }
}
