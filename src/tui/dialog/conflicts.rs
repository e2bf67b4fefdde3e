//! A merge's conflicts, each with its two sides and a choice.

use crossterm::event::Event;

use super::plan::PlanDialog;
use super::reply::Reply;
use crate::level::parts::Conflict;
use crate::session::Request;
use crate::tui::cursor::{Cursor, Scroll, Step};
use crate::tui::keys::{self, Action, Place};

pub struct Conflicts {
    /// It is planned again once each has a choice.
    plan: Box<PlanDialog>,
    pub all: Vec<Conflict>,
    /// What the plan says of the base.
    pub about: String,
    pub cursor: Cursor,
    /// Of the sides.
    pub scroll: Scroll,
}

impl Conflicts {
    /// Gives the plan back if it has no conflict that waits for a choice.
    pub fn of(plan: Box<PlanDialog>) -> Result<Box<Self>, Box<PlanDialog>> {
        let Some(report) = plan.report() else { return Err(plan) };
        let all = report.combination.conflicts.clone();
        let Some(first) = all.iter().position(|conflict| conflict.chosen.is_none()) else { return Err(plan) };
        let about = report.changes.first().and_then(|change| change.notes.first()).cloned().unwrap_or_default();
        let mut cursor = Cursor::default();
        cursor.at = first;
        Ok(Box::new(Self { plan, all, about, cursor, scroll: Scroll::default() }))
    }

    pub fn title(&self) -> &str {
        &self.plan.title
    }

    pub fn open(&self) -> usize {
        self.all.iter().filter(|conflict| conflict.chosen.is_none()).count()
    }

    fn go_to_next_open(&mut self) {
        let mut onward = (self.cursor.at..self.all.len()).chain(0..self.cursor.at);
        if let Some(next) = onward.find(|&at| self.all[at].chosen.is_none()) {
            self.cursor.at = next;
        }
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        let before = self.cursor.at;
        match keys::action_of(&[Place::Merging, Place::Lists, Place::Anywhere], event) {
            Some(Action::Help) => return Reply::WantsHelp,
            Some(Action::Back | Action::Quit) => return Reply::Cancelled,
            Some(Action::Accept) if self.open() == 0 => return Reply::Accepted,
            Some(Action::Accept) => self.go_to_next_open(),
            Some(Action::Move(step @ (Step::PageUp | Step::PageDown))) => self.scroll.step(step),
            Some(Action::Move(step)) => self.cursor.step(step, self.all.len()),
            Some(Action::Choose(side)) => {
                self.all[self.cursor.at].chosen = Some(side);
                self.go_to_next_open();
            }
            Some(Action::ChooseAll(side)) => {
                for conflict in &mut self.all {
                    conflict.chosen.get_or_insert(side);
                }
            }
            _ => {}
        }
        if self.cursor.at != before {
            self.scroll = Scroll::default();
        }
        Reply::Open
    }

    pub fn into_plan(self) -> Box<PlanDialog> {
        let Self { mut plan, all, .. } = self;
        if let Request::Merge(merge) = &mut plan.request {
            merge.choices.each.extend(all.iter().filter_map(|conflict| Some((conflict.key(), conflict.chosen?))));
        }
        plan.outcome = None;
        plan
    }
}
