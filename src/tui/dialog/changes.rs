//! A list of differences, whose rows can be marked and taken back.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crossterm::event::Event;

use super::plan::PlanDialog;
use super::reply::Reply;
use crate::history::Snapshot;
use crate::level::Difference;
use crate::level::difference::How;
use crate::ops::Restore;
use crate::ops::restore::Only;
use crate::query::diff;
use crate::session::Request;
use crate::tui::cursor::{Cursor, Step};
use crate::tui::keys::{self, Action, Place};

pub struct Changes {
    pub title: String,
    pub headline: String,
    /// `None` for a level that is deleted.
    level: Option<PathBuf>,
    /// The older side.
    from: Snapshot,
    pub rows: Vec<Difference>,
    pub marks: BTreeSet<usize>,
    pub cursor: Cursor,
    pub shows_values: bool,
}

impl Changes {
    pub fn new(title: String, level: Option<PathBuf>, from: Snapshot, differences: &[Difference]) -> Box<Self> {
        Box::new(Self {
            title,
            headline: diff::headline(differences),
            level,
            from,
            rows: diff::telling(differences).cloned().collect(),
            marks: BTreeSet::new(),
            cursor: Cursor::default(),
            shows_values: false,
        })
    }

    pub fn can_take_back(&self) -> bool {
        self.level.is_some() && !self.rows.is_empty()
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        match keys::action_of(&[Place::Changes, Place::Lists, Place::Anywhere], event) {
            Some(Action::Help) => return Reply::WantsHelp,
            Some(Action::Back) if !self.marks.is_empty() => self.marks.clear(),
            Some(Action::Back | Action::Quit) => return Reply::Cancelled,
            Some(Action::Move(step)) => self.cursor.step(step, self.rows.len()),
            Some(Action::Values) => self.shows_values = !self.shows_values,
            _ if !self.can_take_back() => {}
            Some(Action::Mark) => {
                if !self.marks.remove(&self.cursor.at) {
                    self.marks.insert(self.cursor.at);
                }
                self.cursor.step(Step::Down, self.rows.len());
            }
            Some(Action::MarkAll) => {
                self.marks.extend((0..self.rows.len()).filter(|&at| self.rows[at].change == How::Removed))
            }
            Some(Action::Restore) => return Reply::Accepted,
            _ => {}
        }
        Reply::Open
    }

    /// To take back the marked rows, or else the one at the cursor.
    pub fn plan(&self) -> Option<Box<PlanDialog>> {
        let rows = if self.marks.is_empty() { &BTreeSet::from([self.cursor.at]) } else { &self.marks };
        let only = rows.iter().map(|&at| Only::of_row(&self.rows[at])).collect();
        let restore = Restore { only, ..Restore::of_snapshot(self.level.clone()?, self.from.clone()) };
        Some(PlanDialog::new("Bring back parts", Request::Restore(restore)))
    }
}
