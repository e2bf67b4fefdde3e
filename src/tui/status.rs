//! The status line: the work that has the progress bar, and what there is to say until the next key.

use super::dialog::PlanDialog;
use super::ticket::{JobHandle, Ticket};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::ops::{ChangeReport, Report};
use crate::present::plans;
use crate::session::Request;

#[derive(Default)]
pub struct StatusLine {
    pub notice: Option<Line>,
    pub work: Option<Work>,
}

pub struct Work {
    pub title: String,
    pub ticket: Ticket,
    /// What was really asked for, while a crash's leftovers are settled first.
    pub then: Option<Box<PlanDialog>>,
}

impl StatusLine {
    pub fn say(&mut self, tone: Tone, text: impl Into<String>) {
        self.notice = Some(Line::new(tone, text));
    }

    pub fn say_done(&mut self, text: String) {
        self.notice = Some(done(text));
    }

    /// One piece of work runs at a time. If one does, the user is told to wait.
    pub fn check_free(&mut self) -> bool {
        let Some(work) = &self.work else { return true };
        self.say(Tone::Warning, format!("Wait for this to finish: {}. Esc cancels it.", work.title));
        false
    }

    /// Gives the progress bar to new work, if it is free.
    pub fn begin(&mut self, title: &str) -> Option<JobHandle> {
        if !self.check_free() {
            return None;
        }
        let work = self.work.insert(Work { title: title.to_owned(), ticket: Ticket::default(), then: None });
        Some(work.ticket.handle())
    }

    pub fn cancel_work(&self) {
        if let Some(work) = &self.work {
            work.ticket.progress().cancel();
        }
    }
}

fn done(text: String) -> Line {
    Line::led(Tone::Good, "✓ ", text)
}

/// A plan, as it was shown and as it went.
pub struct Ran {
    pub request: Request,
    pub planned: Report,
    pub done: Report,
    pub can_be_undone: bool,
}

impl Ran {
    pub fn applied(&self) -> Vec<&ChangeReport> {
        self.done.changes.iter().filter(|change| change.applied).collect()
    }

    pub fn notice(&self, title: &str) -> Line {
        let undo = if self.can_be_undone {
            " · u undoes it"
        } else if matches!(self.request, Request::Undo(_)) {
            " · U redoes it"
        } else {
            ""
        };
        match (&self.applied()[..], &self.done.changes[..]) {
            ([], [only]) if only.error.is_none() => Line::new(Tone::Plain, text::sentence(&only.summary)),
            ([], _) => Line::new(Tone::Plain, "Nothing was changed."),
            ([only], _) if only.damaged.is_some() => Line::led(
                Tone::Warning,
                "! ",
                format!("Saved {}, a copy of a damaged level", only.snapshots.join(", ")),
            ),
            ([only], _) if self.request.only_adds() && !only.snapshots.is_empty() => {
                done(format!("Saved {}", only.snapshots.join(", ")))
            }
            ([only], _) if matches!(self.request, Request::Export(_) | Request::ExportCollection(_)) => {
                done(format!("Done: {}", text::clip_start(&only.steps.concat(), 68)))
            }
            ([only], _) if let Request::Star(star) = &self.request => done(format!(
                "{} {}",
                only.name,
                if star.is_wanted { "has a star · /is:starred finds it" } else { "has no star now" }
            )),
            ([only], _) if !self.can_be_undone => {
                done(format!("Done: {}{undo}", text::clip(&only.summary, 70 - text::width(undo))))
            }
            ([_], _) => done(format!("Done: {}{undo}", text::clip(title, 54))),
            (several, _) => done(format!("{title}: {} done{undo}", text::number(several.len()))),
        }
    }

    /// What the user has not seen in a dialog.
    pub fn news(&self) -> Vec<Line> {
        let was_shown = !matches!(self.request, Request::Autosave(_) | Request::Star(_));
        if self.done.has_failures() && !was_shown {
            plans::plan(&self.done)
        } else {
            plans::surprises(&self.planned, &self.done)
        }
    }
}
