//! A change in the browser, from its dialog through its progress bar to its result.

use std::path::PathBuf;
use std::sync::Arc;

use super::app::{App, Focus};
use super::dialog::{Dialog, Pager, PlanDialog};
use super::jobs::{self, Prepared, Ran, Stub, Ticket};
use super::workers::Job;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::library::Library;
use crate::present::plans;
use crate::session::Request;

/// The one piece of work that has the progress bar.
pub struct Work {
    pub title: String,
    pub ticket: Ticket,
    /// What was really asked for, while a crash's leftovers are settled first.
    then: Option<Box<PlanDialog>>,
}

impl App {
    pub fn is_free(&mut self) -> bool {
        if let Some(work) = &self.work {
            self.say(Tone::Warning, format!("Wait for this to finish: {}. Esc cancels it.", work.title));
        }
        self.work.is_none()
    }

    pub fn start(&mut self, title: &str, job: impl FnOnce(Stub) -> Job) {
        if self.is_free() {
            let work = self.work.insert(Work { title: title.to_owned(), ticket: Ticket::default(), then: None });
            self.jobs.push(job(work.ticket.stub()));
        }
    }

    pub fn start_on_library(&mut self, title: &str, job: impl FnOnce(Stub, Arc<Library>) -> Job) {
        if let Some(library) = self.library() {
            self.start(title, |stub| job(stub, library));
        }
    }

    pub fn autosave(&mut self, levels: Vec<PathBuf>) {
        if self.options.dry_run {
            return self.propose(PlanDialog::new("Autosave", Request::Autosave(levels)));
        }
        self.start_on_library("Autosave", |stub, library| {
            jobs::autosave(stub, library.root.clone(), library.clock, levels)
        });
    }

    pub fn propose(&mut self, mut dialog: Box<PlanDialog>) {
        if self.is_free() {
            self.replan(&mut dialog);
            self.dialogs.push(Dialog::Plan(dialog));
        }
    }

    pub fn replan(&mut self, dialog: &mut PlanDialog) {
        if let Ok(root) = &self.root {
            let stub = dialog.planning.insert(Ticket::default()).stub();
            self.jobs.push(jobs::plan(stub, root.clone(), self.clock, dialog.request.clone()));
        }
    }

    pub fn take_plan(&mut self, stub: &Stub, prepared: Result<Box<Prepared>>) {
        let is_waiting = |dialog: &Dialog| matches!(dialog, Dialog::Plan(plan) if plan.planning.as_ref().is_some_and(|own| own.is_for(stub)));
        let Some(index) = self.dialogs.iter().position(is_waiting) else { return };
        let Dialog::Plan(mut dialog) = self.dialogs.remove(index) else { return };
        dialog.take_plan(prepared);
        // Asked once for each dialog, and again only while the answer is wrong.
        if let Some(why) = dialog
            .prepared()
            .and_then(|prepared| prepared.plan.wants_password())
            .map(str::to_owned)
            .filter(|_| !dialog.has_asked)
        {
            (dialog.has_asked, dialog.is_accepted) = (true, false);
            self.dialogs.insert(index, Dialog::Plan(dialog));
            return self.unlock(&why, |app| {
                if let Some(Dialog::Plan(mut dialog)) = app.dialogs.pop_if(|dialog| matches!(dialog, Dialog::Plan(_))) {
                    (dialog.has_asked, dialog.outcome) = (false, None);
                    app.propose(dialog);
                }
            });
        }
        match dialog.nothing_to_show() {
            Some(message) => self.say(Tone::Plain, message),
            None if std::mem::take(&mut dialog.is_accepted)
                && dialog.can_run()
                && !dialog.prepared().is_some_and(|one| one.plan.overwrites()) =>
            {
                self.accept(dialog)
            }
            None => self.dialogs.insert(index, Dialog::Plan(dialog)),
        }
    }

    /// Runs the dialog's plan.
    pub fn accept(&mut self, mut dialog: Box<PlanDialog>) {
        let Some(Ok(prepared)) = dialog.outcome.take() else { return };
        if self.options.dry_run {
            return self.say(Tone::Plain, "This is a dry run: nothing was changed.");
        }
        let is_settling = matches!(prepared.request, Request::Settle);
        for change in
            prepared.plan.changes.iter().filter(|_| !prepared.request.only_adds() || prepared.request.brings_a_level())
        {
            self.watching.note_own_change(change.level.clone(), self.clock.now());
        }
        self.start(&dialog.title, |stub| jobs::run(stub, prepared));
        if let Some(work) = self.work.as_mut().filter(|_| is_settling) {
            work.then = Some(dialog);
        }
    }

    pub fn take_result(&mut self, ran: Result<Box<Ran>>) {
        let Some(work) = self.work.take() else { return };
        let Ran { request, planned, done } = match ran {
            Ok(ran) => *ran,
            Err(error) => return self.fail(&error),
        };
        let applied: Vec<_> = done.changes.iter().filter(|change| change.applied).collect();
        if applied.len() == 1 || matches!(request, Request::Import(_)) {
            self.next_stop = applied.first().map(|first| first.level.clone()).filter(|_| request.brings_a_level());
        }
        if matches!(request, Request::Restore(_)) {
            self.focus = Focus::Levels;
        }
        self.rescan_own(applied.iter().map(|change| change.level.clone()));
        let undo = if request.can_be_undone() { " · u undoes it" } else { "" };
        self.notice = Some(match (&applied[..], &done.changes[..]) {
            _ if work.ticket.progress().is_cancelled() && done.has_failures() => {
                return self
                    .say(Tone::Warning, format!("Cancelled, with {} done.", text::count(applied.len(), "level")));
            }
            ([only], _) if only.damaged.is_some() => Line::led(
                Tone::Warning,
                "! ",
                format!("Saved {}, a copy of a damaged level", only.snapshots.join(", ")),
            ),
            ([only], _) if request.only_adds() && !only.snapshots.is_empty() => {
                Line::led(Tone::Good, "✓ ", format!("Saved {}", only.snapshots.join(", ")))
            }
            ([only], _) if matches!(request, Request::Export(_)) => {
                Line::led(Tone::Good, "✓ ", format!("Done: {}", text::clip_start(&only.steps.concat(), 68)))
            }
            ([only], _) if undo.is_empty() => Line::led(Tone::Good, "✓ ", format!("Done: {}", only.summary)),
            ([_], _) => Line::led(Tone::Good, "✓ ", format!("Done: {}{undo}", text::clip(&work.title, 54))),
            ([], [only]) if only.error.is_none() => Line::new(Tone::Plain, text::sentence(&only.summary)),
            ([], _) => Line::new(Tone::Plain, "Nothing was changed."),
            (several, _) => {
                Line::led(Tone::Good, "✓ ", format!("{}: {} done{undo}", work.title, text::number(several.len())))
            }
        });
        let was_shown = !matches!(request, Request::Autosave(_));
        let news =
            if done.has_failures() && !was_shown { plans::plan(&done) } else { plans::surprises(&planned, &done) };
        if let Some(dialog) = work.then.filter(|_| !done.has_failures()) {
            self.propose(dialog);
        }
        self.dialogs.extend((!news.is_empty()).then(|| Pager::dialog(&work.title, news)));
    }
}
