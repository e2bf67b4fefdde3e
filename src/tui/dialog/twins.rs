//! The duplicates, a pair at a time and side by side.

use crossterm::event::Event;

use super::plan::PlanDialog;
use super::reply::Reply;
use crate::base::line::Line;
use crate::ops::merge::Other;
use crate::query::duplicates::{Duplicates, Member, Relation};
use crate::tui::cursor::{Cursor, Scroll, Step};
use crate::tui::keys::{self, Action, Place};
use crate::tui::ticket::Ticket;

pub struct Twins {
    pub found: Duplicates,
    /// A group, and one of its members to hold against its newest.
    pub pairs: Vec<(usize, usize)>,
    pub cursor: Cursor,
    pub scroll: Scroll,
    /// The pair that was last asked for, and what only each has once that has come.
    pub compared: Option<usize>,
    pub only_in_each: Option<[Vec<Line>; 2]>,
    pub ticket: Ticket,
    /// For a reply that is [`Reply::Accepted`].
    pub wants_merge: bool,
}

impl Twins {
    /// There is at least one group.
    pub fn new(found: Duplicates) -> Box<Self> {
        let mut pairs = Vec::new();
        let mut listed = std::collections::HashSet::new();
        for (at, group) in found.groups.iter().enumerate() {
            pairs.extend(
                (1..group.members.len())
                    .filter(|&other| listed.insert(&group.members[other].path))
                    .map(|other| (at, other)),
            );
        }
        let (cursor, scroll, ticket) = (Cursor::default(), Scroll::default(), Ticket::default());
        Box::new(Self { found, pairs, cursor, scroll, compared: None, only_in_each: None, ticket, wants_merge: false })
    }

    /// The newer first.
    pub fn pair(&self, row: usize) -> (Relation, [&Member; 2]) {
        let (group, other) = self.pairs[row];
        let group = &self.found.groups[group];
        (group.relation, [&group.members[0], &group.members[other]])
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        match keys::action_of(&[Place::Twins, Place::Lists, Place::Anywhere], event) {
            Some(Action::Help) => return Reply::WantsHelp,
            Some(Action::Back | Action::Quit) => return Reply::Cancelled,
            Some(Action::Move(step @ (Step::PageUp | Step::PageDown))) => self.scroll.step(step),
            Some(Action::Move(step)) => self.cursor.step(step, self.pairs.len()),
            Some(action @ (Action::Open | Action::Merge)) => {
                self.wants_merge = action == Action::Merge;
                return Reply::Accepted;
            }
            _ => {}
        }
        Reply::Open
    }

    pub fn merge(&self) -> Box<PlanDialog> {
        let (_, [newer, older]) = self.pair(self.cursor.at);
        PlanDialog::of_merge(&newer.name, newer.path.clone(), Some(Other::Level(older.path.clone())))
    }
}
