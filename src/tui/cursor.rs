//! A position in a list, and the part of the list that is on screen.

use std::cell::Cell;
use std::ops::Range;

use ratatui::layout::{Position, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Up,
    Down,
    PageUp,
    PageDown,
    First,
    Last,
}

#[derive(Debug, Default)]
pub struct Cursor {
    pub at: usize,
    /// Both as last drawn.
    top: Cell<usize>,
    area: Cell<Rect>,
}

impl Cursor {
    pub fn step(&mut self, step: Step, length: usize) {
        let page = usize::from(self.area.get().height).saturating_sub(1).max(1);
        let wanted = match step {
            Step::Up => self.at.saturating_sub(1),
            Step::Down => self.at + 1,
            Step::PageUp => self.at.saturating_sub(page),
            Step::PageDown => self.at + page,
            Step::First => 0,
            Step::Last => usize::MAX,
        };
        self.at = wanted.min(length.saturating_sub(1));
    }

    /// The rows to draw in `area`, with the cursor and a little around it among them.
    pub fn window(&self, area: Rect, length: usize) -> Range<usize> {
        let height = usize::from(area.height);
        let margin = (height / 5).min(2);
        let lowest = (self.at + margin + 1).saturating_sub(height);
        let top = self.top.get().max(lowest).min(self.at.saturating_sub(margin)).min(length.saturating_sub(height));
        self.top.set(top);
        self.area.set(area);
        top..length.min(top + height)
    }

    /// Takes the wheel's `step`, or with none a click. Says whether that was for this list.
    pub fn follow_mouse(&mut self, step: Option<Step>, position: Position, length: usize) -> bool {
        match (step, self.row_at(position).filter(|&row| row < length)) {
            (Some(step), _) => self.step(step, length),
            (None, Some(row)) => self.at = row,
            (None, None) => return false,
        }
        true
    }

    /// The row that is drawn at `position`, which may lie past the list's end.
    pub fn row_at(&self, position: Position) -> Option<usize> {
        let area = self.area.get();
        area.contains(position).then(|| self.top.get() + usize::from(position.y - area.y))
    }
}

/// How far a text is scrolled.
#[derive(Debug, Default)]
pub struct Scroll {
    top: usize,
    /// The text's lines and the room for them, as last drawn.
    extent: Cell<(usize, usize)>,
}

impl Scroll {
    pub fn step(&mut self, step: Step) {
        let (length, height) = self.extent.get();
        let mut cursor = Cursor { at: self.top, ..Cursor::default() };
        cursor.area.set(Rect::new(0, 0, 1, height as u16));
        cursor.step(step, length.saturating_sub(height) + 1);
        self.top = cursor.at;
    }

    pub fn window(&self, height: usize, length: usize) -> Range<usize> {
        self.extent.set((length, height));
        let top = self.top.min(length.saturating_sub(height));
        top..length.min(top + height)
    }
}
