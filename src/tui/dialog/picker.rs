//! A list to pick one thing from: a menu, or the answers to a question.

use crossterm::event::{Event, KeyCode};

use super::{Intent, Reply};
use crate::base::line::Line;
use crate::base::text::fold;
use crate::tui::cursor::{Cursor, Step};
use crate::tui::field::Field;
use crate::tui::keys::{self, Action, Place};

pub struct Item {
    pub label: String,
    /// On the right: a key, or an age.
    pub aside: String,
    /// A theme's colours.
    pub swatches: Vec<[u8; 3]>,
    /// `None` for one that cannot be picked together with others.
    pub is_marked: Option<bool>,
    intent: Intent,
}

impl Item {
    pub fn markable(self) -> Self {
        Self { is_marked: Some(false), ..self }
    }
    pub fn new(label: impl Into<String>, aside: impl Into<String>, intent: Intent) -> Self {
        Self { label: label.into(), aside: aside.into(), swatches: Vec::new(), is_marked: None, intent }
    }
}

pub struct Picker {
    pub title: String,
    /// With a question, the items are its answers, and each one's `aside` is its key. Otherwise typing searches.
    pub question: Vec<Line>,
    pub search: Field,
    pub items: Vec<Item>,
    pub shown: Vec<usize>,
    pub cursor: Cursor,
}

impl Picker {
    pub fn new(title: String, question: Vec<Line>, items: Vec<Item>) -> Box<Self> {
        let shown = (0..items.len()).collect();
        Box::new(Self { title, question, search: Field::default(), items, shown, cursor: Cursor::default() })
    }

    /// For a picker that was accepted.
    pub fn into_intent(mut self) -> Intent {
        let marked = self.items.extract_if(.., |item| item.is_marked == Some(true));
        match marked.map(|item| item.intent).reduce(Intent::and) {
            Some(together) => together,
            None => self.items.swap_remove(self.shown[self.cursor.at]).intent,
        }
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        let is_question = !self.question.is_empty();
        let mut action = keys::action_beside_text(&[Place::Dialog, Place::Lists], event);
        if is_question {
            if let Some(answer) = self.answer_with_key(event) {
                self.cursor.at = answer;
                return Reply::Accepted;
            }
            action = action.or(keys::action_of(&[Place::Lists], event));
        }
        match action {
            Some(Action::Cancel) => return Reply::Cancelled,
            Some(Action::Accept) if !self.shown.is_empty() => return Reply::Accepted,
            Some(Action::NextChoice) => {
                if let Some(is_marked) =
                    self.shown.get(self.cursor.at).and_then(|&at| self.items[at].is_marked.as_mut())
                {
                    *is_marked = !*is_marked;
                    self.cursor.step(Step::Down, self.shown.len());
                }
            }
            Some(Action::Move(step)) => self.cursor.step(step, self.shown.len()),
            None if !is_question => self.type_in_search(event),
            _ => {}
        }
        Reply::Open
    }

    fn answer_with_key(&self, event: &Event) -> Option<usize> {
        let KeyCode::Char(letter) = event.as_key_event()?.code else { return None };
        self.items.iter().position(|item| item.aside.starts_with(letter))
    }

    /// Shows the items with every word, those that begin with the search first. Spaces count for nothing: "backup"
    /// finds "Back up".
    fn type_in_search(&mut self, event: &Event) {
        if !self.search.take(event) {
            return;
        }
        let search = fold(self.search.value());
        let words: Vec<_> = search.split_whitespace().collect();
        let labels: Vec<_> = self.items.iter().map(|item| fold(&item.label).replace(' ', "")).collect();
        self.shown = (0..labels.len()).filter(|&index| words.iter().all(|word| labels[index].contains(word))).collect();
        self.shown.sort_by_key(|&index| words.first().is_some_and(|first| !labels[index].starts_with(first)));
        self.cursor.at = 0;
    }
}
