//! The raw data as a tree: only the rows of open branches exist, so any size is instant.
//! tui-tree-widget wants an item for every value up front, and a level has millions.

use std::collections::BTreeMap;
use std::sync::Arc;

use crossterm::event::{Event, KeyCode};
use memchr::memmem;

use crate::codec::json::{Index, ValueId};
use crate::ops::edit::Opened;
use crate::ops::edit::draft::Typing;
use crate::tui::cursor::Cursor;
use crate::tui::field::Field;
use crate::tui::keys::Action;

#[derive(Clone, Copy)]
pub struct Row {
    pub value_id: ValueId,
    pub depth: usize,
    /// Among its siblings.
    pub place: usize,
}

pub enum Prompt {
    Search,
    /// The value under the cursor.
    Value(Field),
}

pub struct Tree {
    opened: Arc<Opened>,
    pub rows: Vec<Row>,
    pub cursor: Cursor,
    /// Each edited value's route and new JSON.
    edits: BTreeMap<ValueId, (Vec<usize>, String)>,
    pub prompt: Option<Prompt>,
    pub search: Field,
    /// Why the last key did nothing.
    pub complaint: Option<String>,
    lower_case: Vec<u8>,
}

impl Tree {
    /// `opened` must have an index.
    pub fn of(opened: Arc<Opened>, values: &[(Vec<usize>, String)], typing: Option<Typing>) -> Self {
        let index = index_of(&opened);
        let edits: BTreeMap<_, _> =
            values.iter().filter_map(|edit| Some((index.follow(&edit.0)?, edit.clone()))).collect();
        let edited: Vec<_> = edits.keys().copied().collect();
        let mut tree = Self {
            opened: opened.clone(),
            rows: children(index, Index::TOP, 0),
            cursor: Cursor::default(),
            edits,
            prompt: None,
            search: Field::default(),
            complaint: None,
            lower_case: index.text().to_ascii_lowercase(),
        };
        if let Some(content) = index.member(Index::TOP, "v").and_then(|members| index.children(members).next()) {
            tree.reveal(content);
        }
        for value_id in edited {
            tree.reveal(value_id);
        }
        if let Some((value_id, typed)) = typing.and_then(|(route, typed)| Some((index.follow(&route)?, typed))) {
            tree.reveal(value_id);
            tree.prompt = Some(Prompt::Value(Field::new(typed)));
        }
        tree
    }

    pub fn index(&self) -> &Index {
        index_of(&self.opened)
    }

    pub fn current(&self) -> Option<ValueId> {
        self.rows.get(self.cursor.at).map(|row| row.value_id)
    }

    pub fn is_edited(&self, value_id: ValueId) -> bool {
        self.edits.range(value_id..).next().is_some_and(|(edited, _)| self.index().holds(value_id, *edited))
    }

    /// As JSON, with its edit if it has one.
    pub fn value(&self, value_id: ValueId) -> &[u8] {
        self.edits.get(&value_id).map_or(self.index().value(value_id), |(_, value)| value.as_bytes())
    }

    pub fn is_open(&self, row: usize) -> bool {
        self.rows.get(row + 1).is_some_and(|next| next.depth > self.rows[row].depth)
    }

    pub fn values(&self) -> Vec<(Vec<usize>, String)> {
        self.edits.values().cloned().collect()
    }

    pub fn typing(&self) -> Option<Typing> {
        let (Some(Prompt::Value(field)), Some(value_id)) = (&self.prompt, self.current()) else { return None };
        if field.value() == self.as_typed(value_id) {
            return None;
        }
        Some((self.index().route(value_id), field.value().to_owned()))
    }

    /// Text is typed without its quotes and escapes.
    fn as_typed(&self, value_id: ValueId) -> String {
        serde_json::from_slice(self.value(value_id))
            .unwrap_or_else(|_| String::from_utf8_lossy(self.value(value_id)).into_owned())
    }

    /// Gives back an action that is not the tree's own.
    pub fn take(&mut self, action: Option<Action>, event: &Event) -> Option<Action> {
        self.complaint = None;
        let is_enter = event.as_key_event().is_some_and(|key| key.code == KeyCode::Enter);
        match (&mut self.prompt, action) {
            (Some(_), Some(Action::Leave)) => self.prompt = None,
            (Some(Prompt::Search), _) if is_enter => self.prompt = None,
            (Some(Prompt::Search), _) => {
                if self.search.take(event) {
                    self.find(Direction::Here);
                }
            }
            (Some(Prompt::Value(field)), _) if is_enter || action == Some(Action::Save) => {
                let typed = field.value().to_owned();
                self.set(&typed);
                // Ctrl-s goes on to save, if the value was taken.
                if !is_enter && self.prompt.is_none() {
                    return action;
                }
            }
            (Some(Prompt::Value(field)), _) => _ = field.take(event),
            (None, action) => return self.act(action?),
        }
        None
    }

    fn act(&mut self, action: Action) -> Option<Action> {
        let Some(value_id) = self.current() else { return Some(action) };
        let at = self.cursor.at;
        match (action, self.is_open(at)) {
            (Action::Move(step), _) => self.cursor.step(step, self.rows.len()),
            (Action::Open, _) if !self.index().is_container(value_id) => {
                match (&self.opened.locked, self.value(value_id)) {
                    (Some(reason), _) => self.complaint = Some(format!("It cannot be changed: {reason}.")),
                    (None, value) if value.len() > 1 << 16 => {
                        self.complaint = Some("It is too long to edit here.".into())
                    }
                    (None, b"true") => self.set("false"),
                    (None, b"false") => self.set("true"),
                    (None, _) => self.prompt = Some(Prompt::Value(Field::new(self.as_typed(value_id)))),
                }
            }
            (Action::Open | Action::Unfold, false) => self.unfold(at),
            (Action::Unfold, true) => self.cursor.at += 1,
            (Action::Open | Action::Fold, true) => {
                let inside = self.rows[at + 1..].iter().take_while(|row| row.depth > self.rows[at].depth).count();
                self.rows.drain(at + 1..=at + inside);
            }
            (Action::Fold, false) => {
                self.cursor.at = self.rows[..at].iter().rposition(|row| row.depth < self.rows[at].depth).unwrap_or(at)
            }
            (Action::Search, _) => {
                self.prompt = Some(Prompt::Search);
                self.search = Field::default();
            }
            (Action::NextMatch, _) => self.find(Direction::Next),
            (Action::PreviousMatch, _) => self.find(Direction::Previous),
            _ => return Some(action),
        }
        None
    }

    fn set(&mut self, typed: &str) {
        let Some(value_id) = self.current() else { return };
        if typed != self.as_typed(value_id) {
            match self.opened.fitting_value(value_id, typed) {
                Ok(value) if value.as_bytes() == self.index().value(value_id) => _ = self.edits.remove(&value_id),
                Ok(value) => _ = self.edits.insert(value_id, (self.index().route(value_id), value)),
                Err(cause) => return self.complaint = Some(crate::base::text::sentence(&cause)),
            }
        }
        self.prompt = None;
    }

    /// The game wraps members in `[tag, {…}]` and `{"g", "v"}`; those open along with their wrapper.
    fn unfold(&mut self, at: usize) {
        let Row { value_id, depth, .. } = self.rows[at];
        let inside = children(self.index(), value_id, depth + 1);
        let index = self.index();
        let is_wrapper = match inside[..] {
            [tag, members] => !index.is_container(tag.value_id) && index.is_object(members.value_id),
            _ => false,
        };
        self.rows.splice(at + 1..at + 1, inside);
        if is_wrapper {
            self.unfold(at + 2);
        }
    }

    fn reveal(&mut self, value_id: ValueId) {
        for (_, step) in self.index().trail(value_id) {
            // Rows are in the order of the text, as their ids are.
            self.cursor.at = self.rows.partition_point(|row| row.value_id < step);
            if step != value_id && !self.is_open(self.cursor.at) {
                self.unfold(self.cursor.at);
            }
        }
    }

    fn find(&mut self, direction: Direction) {
        let index = self.index();
        let wanted = self.search.value().to_ascii_lowercase();
        let Some(current) = self.current() else { return };
        if wanted.is_empty() {
            return;
        }
        let in_text = |from: usize, to: usize| {
            let part = &self.lower_case[from..to];
            let value_id = |offset| index.value_at(from + offset);
            let fits = |value_id: &ValueId| {
                !self.edits.contains_key(value_id)
                    && *value_id != Index::TOP
                    && (direction == Direction::Here || *value_id != current)
            };
            match direction {
                Direction::Here | Direction::Next => memmem::find_iter(part, &wanted).map(value_id).find(fits),
                Direction::Previous => memmem::rfind_iter(part, &wanted).map(value_id).find(fits),
            }
        };
        let here = index.lead_start(current);
        let in_edits = self
            .edits
            .iter()
            .filter(|(_, (_, value))| value.to_ascii_lowercase().contains(&wanted))
            .map(|(value_id, _)| *value_id);
        let found = in_edits.chain(in_text(here, self.lower_case.len())).chain(in_text(0, here));
        let nearest = match direction {
            Direction::Here => found.min_by_key(|value_id| (*value_id < current, *value_id)),
            Direction::Next => found.min_by_key(|value_id| (*value_id <= current, *value_id)),
            Direction::Previous => found.max_by_key(|value_id| (*value_id < current, *value_id)),
        };
        match nearest {
            Some(value_id) => self.reveal(value_id),
            None => {
                self.complaint = Some(if direction == Direction::Here { "No match." } else { "No other match." }.into())
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    /// The row under the cursor counts too.
    Here,
    Next,
    Previous,
}

fn index_of(opened: &Opened) -> &Index {
    opened.index().expect("a tree is only made of a document that has an index")
}

fn children(index: &Index, parent: ValueId, depth: usize) -> Vec<Row> {
    index.children(parent).enumerate().map(|(place, value_id)| Row { value_id, depth, place }).collect()
}
