//! A change in the browser, from its dialog through its progress bar to its result.

use crate::base::error::Result;
use crate::base::line::Tone;
use crate::base::text;
use crate::session::Request;
use crate::tui::app::App;
use crate::tui::dialog::{AfterUnlocking, Conflicts, Dialog, PlanDialog, Planned, Prompt, menus};
use crate::tui::jobs;
use crate::tui::keyboard::Focus;
use crate::tui::status::Ran;
use crate::tui::ticket::{JobHandle, Ticket};

impl App {
    /// For a change that touches no level.
    pub(super) fn run_unasked(&mut self, title: &str, request: Request) {
        if self.options.dry_run {
            self.propose(PlanDialog::new(title, request));
        } else if let Some(library) = self.library()
            && let Some(job) = self.status.begin(title)
        {
            self.jobs.push(jobs::plan_and_run(job, library.root.clone(), library.clock, request));
        }
    }

    pub(super) fn propose(&mut self, dialog: Box<PlanDialog>) {
        if self.status.check_free() {
            self.show_and_plan(dialog);
        }
    }

    pub(super) fn show_and_plan(&mut self, mut dialog: Box<PlanDialog>) {
        if let Ok(root) = &self.root {
            let job = dialog.planning.insert(Ticket::default()).handle();
            self.jobs.push(jobs::plan(job, root.clone(), self.clock, dialog.request.clone()));
        }
        self.dialogs.push(Dialog::Plan(dialog));
    }

    pub(super) fn take_plan(&mut self, job: &JobHandle, planned: Result<Box<Planned>>) {
        let is_waiting = |dialog: &Dialog| matches!(dialog, Dialog::Plan(plan) if plan.waits_for(job));
        let Some(index) = self.dialogs.iter().position(is_waiting) else { return };
        let Dialog::Plan(mut dialog) = self.dialogs.remove(index) else { return };
        dialog.take_plan(planned);
        let mut dialog = match menus::profile(dialog) {
            Ok(choice) => return self.dialogs.insert(index, choice),
            Err(dialog) => dialog,
        };
        let may_run_unseen = dialog.may_run_unseen();
        dialog.is_accepted = false;
        if let Some(locked) = dialog.password_to_ask_for() {
            dialog.has_asked_for_password = true;
            self.dialogs.insert(index, Dialog::Plan(dialog));
            self.ask(Prompt::for_password(&locked.cause(), AfterUnlocking::PlanAgain));
        } else if dialog.holds_conflicts_back() {
            self.dialogs.insert(index, Dialog::Plan(dialog));
        } else if let Some(message) = dialog.nothing_to_show() {
            self.status.say(Tone::Plain, message);
        } else if may_run_unseen {
            self.run_plan(dialog);
        } else {
            self.dialogs.insert(index, Conflicts::of(dialog).map_or_else(Dialog::Plan, Dialog::Conflicts));
        }
    }

    pub(super) fn run_plan(&mut self, mut dialog: Box<PlanDialog>) {
        let Some(Ok(planned)) = dialog.outcome.take() else { return };
        if self.options.dry_run {
            return self.status.say(Tone::Plain, "This is a dry run: nothing was changed.");
        }
        let Some(job) = self.status.begin(&dialog.title) else { return };
        let prepared = planned.prepared;
        if prepared.request.writes_levels() {
            for change in &prepared.plan.changes {
                self.watching.note_own_change(change.level.clone(), self.clock.now());
            }
        }
        if matches!(prepared.request, Request::Settle)
            && let Some(work) = &mut self.status.work
        {
            work.then = Some(dialog);
        }
        self.jobs.push(jobs::run(job, prepared));
    }

    pub(super) fn take_result(&mut self, ran: Result<Box<Ran>>) {
        let Some(work) = self.status.work.take() else { return };
        let ran = match ran {
            Ok(ran) => ran,
            Err(error) => return self.fail(&error),
        };
        let applied: Vec<_> = ran.applied().iter().map(|change| change.level.clone()).collect();
        if applied.len() == 1 || matches!(ran.request, Request::Import(_)) {
            self.scanning.next_stop = if ran.request.brings_a_level() { applied.first().cloned() } else { None };
        }
        if !applied.is_empty() {
            self.tell_timeline_of(&ran.request);
        }
        if matches!(ran.request, Request::Restore(_)) {
            self.keyboard.focus = Focus::Levels;
        }
        self.rescan_own(applied.iter().cloned());
        if work.ticket.progress().is_cancelled() && ran.done.has_failures() {
            let done = text::count(applied.len(), "level");
            return self.status.say(Tone::Warning, format!("Cancelled, with {done} done."));
        }
        self.status.notice = Some(ran.notice(&work.title));
        if !ran.done.has_failures()
            && let Some(dialog) = work.then
        {
            self.propose(dialog);
        }
        let news = ran.news();
        if !news.is_empty() {
            self.dialogs.push(Dialog::pager(&work.title, news));
        }
    }
}
