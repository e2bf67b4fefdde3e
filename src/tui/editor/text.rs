//! A file that does not load, as text to put right. It is often one line of many megabytes,
//! so rows are cut from the bytes around the cursor and nothing is ever laid out whole.

use std::cell::Cell;
use std::ops::Range;

use crossterm::event::{Event, KeyCode, KeyModifiers};

use crate::codec::json::Position;
use crate::ops::edit::{Opened, Splice};
use crate::tui::keys::Action;

pub struct Text {
    pub bytes: Vec<u8>,
    pub splices: Vec<Splice>,
    pub at: usize,
    /// As last drawn: the bytes in a row, the rows on screen, and where the first of them starts.
    layout: Cell<(usize, usize, Option<usize>)>,
}

impl Text {
    pub fn of(opened: &Opened, splices: &[Splice]) -> Self {
        let mut text =
            Self { bytes: opened.bytes.clone(), splices: splices.to_vec(), at: 0, layout: Cell::new((70, 16, None)) };
        splices.iter().for_each(|splice| splice.apply(&mut text.bytes));
        match (splices.last(), &opened.fault) {
            (Some(last), _) => text.at = last.at.saturating_add(last.inserted.len()).min(text.bytes.len()),
            (None, Some(fault)) => text.go_to_fault(&fault.to_string()),
            (None, None) => {}
        }
        text
    }

    pub fn go_to_fault(&mut self, cause: &str) {
        self.at = Position::named_in(cause).map_or(self.at, |position| position.offset_in(&self.bytes));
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
        let (width, ..) = self.layout.get();
        let line = memchr::memrchr(b'\n', &self.bytes[..at]).map_or(0, |newline| newline + 1);
        let cut = |row: usize| self.floor((line + row * width).min(self.bytes.len() + 1));
        let row = (at - line) / width;
        let row = row + usize::from(cut(row + 1) <= at);
        let (start, end) = (cut(row), cut(row + 1).min(self.bytes.len()));
        start..memchr::memchr(b'\n', &self.bytes[start..end]).map_or(end, |newline| start + newline)
    }

    fn beside(&self, row: &Range<usize>, is_below: bool) -> Option<Range<usize>> {
        if !is_below {
            return Some(self.row(row.start.checked_sub(1)?));
        }
        let at_end = self.row(row.end);
        if at_end != *row { Some(at_end) } else { (row.end < self.bytes.len()).then(|| self.row(row.end + 1)) }
    }

    /// The rows to draw, with the cursor's among them.
    pub fn window(&self, width: usize, height: usize) -> Vec<Range<usize>> {
        let (.., top) = self.layout.replace((width.max(8), height, None));
        let rows = |first, is_below, count| {
            std::iter::successors(Some(first), move |row| self.beside(row, is_below)).take(count)
        };
        let own = self.row(self.at);
        let mut shown: Vec<_> =
            top.into_iter().flat_map(|top| rows(self.row(top.min(self.bytes.len())), true, height)).collect();
        if !shown.contains(&own) {
            shown = rows(rows(own.clone(), false, height / 2 + 1).last().unwrap_or(own), true, height).collect();
        }
        self.layout.set((width.max(8), height, shown.first().map(|row| row.start)));
        shown
    }

    pub fn cursor_row(&self) -> Range<usize> {
        self.row(self.at)
    }

    /// Gives back an action that is not the text's own.
    pub fn take(&mut self, action: Option<Action>, event: &Event, is_locked: bool) -> Option<Action> {
        let (before, after) = (self.floor(self.at.saturating_sub(1)), self.at + self.length_at(self.at));
        let (removed, inserted) = match event {
            _ if action.is_some() => return action,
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
        if !is_locked && (!removed.is_empty() || !inserted.is_empty()) {
            let splice = Splice { at: removed.start, removed: removed.len(), inserted };
            splice.apply(&mut self.bytes);
            self.at = splice.at + splice.inserted.len();
            self.splices.push(splice);
        }
        None
    }

    fn step(&mut self, key: KeyCode, before: usize, after: usize) {
        let (own, page) = (self.row(self.at), self.layout.get().1);
        let rows_away = |is_below, count: usize| {
            let row = std::iter::successors(Some(own.clone()), |row| self.beside(row, is_below)).take(count + 1).last();
            row.map_or(self.at, |row| self.floor((row.start + self.at - own.start).min(row.end)))
        };
        self.at = match key {
            KeyCode::Left => before,
            KeyCode::Right => after,
            KeyCode::Home => own.start,
            KeyCode::End => own.end,
            KeyCode::Up | KeyCode::Down => rows_away(key == KeyCode::Down, 1),
            KeyCode::PageUp | KeyCode::PageDown => rows_away(key == KeyCode::PageDown, page),
            _ => self.at,
        };
    }
}
