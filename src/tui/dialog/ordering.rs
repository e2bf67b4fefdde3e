//! The mods in their order, with the conflicts as they would be in it.

use std::path::Path;

use crossterm::event::Event;

use super::Reply;
use super::plan::PlanDialog;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::games::next_run::{Mods, Reorder, Towards};
use crate::kinds::next_run::merge::Setters;
use crate::session::Request;
use crate::tui::cursor::{Cursor, Scroll, Step};
use crate::tui::keys::{self, Action, Place};

pub struct Ordering {
    pub mods: Mods,
    conflicts: Vec<Setters>,
    /// Indexes into the mods, the one that wins last.
    order: Vec<usize>,
    /// In the rows, which have the winner first.
    pub cursor: Cursor,
    pub scroll: Scroll,
}

impl Ordering {
    /// With `level` moved one place already.
    pub fn new(mods: Mods, level: &Path, towards: Towards) -> Box<Self> {
        let mut cursor = Cursor::default();
        cursor.at = mods.loaded.iter().rev().position(|one| one.path == level).unwrap_or(0);
        let order = (0..mods.loaded.len()).collect();
        let mut ordering =
            Box::new(Self { conflicts: mods.conflicts(), mods, order, cursor, scroll: Scroll::default() });
        ordering.shift(towards);
        ordering
    }

    /// The index of the mod in this row.
    pub fn in_row(&self, row: usize) -> usize {
        self.order[self.order.len() - 1 - row]
    }

    pub fn is_changed(&self) -> bool {
        !self.order.is_sorted()
    }

    fn shift(&mut self, towards: Towards) {
        let Some(place) = self.order.len().checked_sub(self.cursor.at + 1) else { return };
        if let Some(new) = towards.from(place, self.order.len()) {
            self.order.swap(place, new);
            self.cursor.at = self.order.len() - 1 - new;
        }
    }

    /// Those of the mod under the cursor, each with its winner.
    pub fn conflicts(&self) -> Vec<Line> {
        let own = self.in_row(self.cursor.at);
        let mut lines = Vec::new();
        for Setters { file, field, values } in
            self.conflicts.iter().filter(|one| one.values.iter().any(|(layer, _)| *layer == own))
        {
            let Some((winner, value)) =
                values.iter().max_by_key(|(layer, _)| self.order.iter().position(|one| one == layer))
            else {
                continue;
            };
            let said = format!("{}: {}", field.as_ref().unwrap_or(file), text::clip(value, 40));
            lines.push(match *winner == own {
                true => Line::led(Tone::Good, "wins  ", said),
                false => {
                    Line::led(Tone::Warning, "loses ", format!("{said}, from {}", self.mods.loaded[*winner].name()))
                }
            });
        }
        if lines.is_empty() { vec![Line::new(Tone::Faint, "No other mod sets what this one does.")] } else { lines }
    }

    pub fn take_input(&mut self, event: &Event) -> Reply {
        match keys::action_of(&[Place::Ordering, Place::Lists, Place::Anywhere], event) {
            Some(Action::Help) => return Reply::WantsHelp,
            Some(Action::Back | Action::Quit) => return Reply::Cancelled,
            Some(Action::Accept) => return Reply::Accepted,
            Some(Action::Shift(towards)) => self.shift(towards),
            Some(Action::Move(step @ (Step::PageUp | Step::PageDown))) => self.scroll.step(step),
            Some(Action::Move(step)) => self.cursor.step(step, self.order.len()),
            _ => {}
        }
        Reply::Open
    }

    pub fn plan(&self) -> Box<PlanDialog> {
        let mods = self.order.iter().map(|&index| self.mods.loaded[index].path.clone()).collect();
        PlanDialog::new("Change the order of the mods", Request::Reorder(Reorder { mods }))
    }
}
