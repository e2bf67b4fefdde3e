//! Merging, and the duplicates.

use crate::base::line::{Line, Tone};
use crate::ops::merge::Other;
use crate::tui::app::App;
use crate::tui::cursor::Scroll;
use crate::tui::dialog::{Dialog, PlanDialog, Twins, menus};
use crate::tui::jobs;
use crate::tui::ticket::JobHandle;

fn twins_in(dialogs: &mut [Dialog]) -> Option<&mut Twins> {
    dialogs.iter_mut().find_map(|dialog| match dialog {
        Dialog::Twins(twins) => Some(&mut **twins),
        _ => None,
    })
}

impl App {
    /// Into the level under the cursor: one that is marked, or else what the user picks.
    pub(super) fn start_merge(&mut self) {
        let Some(level) = self.listing.current() else { return };
        if let Some(library) = self.library()
            && let Some(original) = library.original_of(level)
        {
            let copy = Other::Level(level.path.clone());
            return self.propose(PlanDialog::of_merge(&original.name(), original.path.clone(), Some(copy)));
        }
        let mut marked = self.listing.marks.iter().filter(|path| **path != level.path);
        match (marked.next(), marked.next()) {
            (None, _) => self.dialogs.push(menus::merge(&self.listing, level)),
            (Some(other), None) => {
                self.propose(PlanDialog::of_merge(
                    &level.name(),
                    level.path.clone(),
                    Some(Other::Level(other.clone())),
                ));
            }
            _ => self.status.say(Tone::Warning, "Mark one level, to merge it into the one under the cursor."),
        }
    }

    /// Keeps the two columns on the pair at the cursor.
    pub(super) fn follow_twins(&mut self) {
        if let Some(library) = self.library()
            && let Some(twins) = twins_in(&mut self.dialogs).filter(|twins| twins.compared != Some(twins.cursor.at))
        {
            let paths = twins.pair(twins.cursor.at).1.map(|member| member.path.clone());
            self.jobs.push(jobs::preview::compare_twins(twins.ticket.renew(), library, paths));
            twins.compared = Some(twins.cursor.at);
            twins.only_in_each = None;
            twins.scroll = Scroll::default();
        }
    }

    pub(super) fn take_twins(&mut self, job: &JobHandle, sides: [Vec<Line>; 2]) {
        if let Some(twins) = twins_in(&mut self.dialogs).filter(|twins| twins.ticket.is_for(job)) {
            twins.only_in_each = Some(sides);
        }
    }

    pub(super) fn act_in_twins(&mut self, twins: Box<Twins>) {
        if twins.wants_merge {
            let plan = twins.merge();
            self.dialogs.push(Dialog::Twins(twins));
            self.propose(plan);
        } else {
            self.listing.reveal(&twins.pair(twins.cursor.at).1[1].path);
        }
    }
}
