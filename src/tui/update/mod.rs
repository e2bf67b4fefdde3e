//! What each message does to the state. These only pass things between the structs that hold it, and start jobs.

mod actions;
mod changes;
mod combining;
mod dialogs;
mod editing;
mod input;
mod roots;
mod timeline;

use std::path::PathBuf;

use super::app::App;
use super::dialog::{AfterUnlocking, Dialog, Prompt};
use super::jobs;
use super::jobs::editing::EditJob;
use super::message::{DraftSearch, Msg};
use super::preview::Preview;
use super::scanning::Scan;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::base::text;

use crate::library::watcher::News;
use crate::session::watch::Copies;
use crate::tui::dialog::PlanDialog;

use crate::tui::preview::Piece;

impl App {
    pub fn update(&mut self, message: Msg) {
        match message {
            Msg::Input(events) => {
                for event in events {
                    self.take_input(event);
                }
            }
            Msg::Tick => {
                self.listing.now = self.clock.now();
                self.listing.settle();
                self.tick_editor();
                self.tick_watch();
            }
            Msg::Terminate => self.leave(),
            Msg::Glimpse(job, levels, shown) if self.scanning.waits_for(&job) => {
                self.listing.show_glimpse(levels);
                self.scanning.until_drawn = Some(shown);
            }
            Msg::Scanned(job, scan) if self.scanning.waits_for(&job) => self.take_scan(scan),
            Msg::Checked(job, level) if self.scanning.check.is_for(&job) || self.preview.ticket.is_for(&job) => {
                self.listing.take_check(level);
            }
            Msg::Preview(job, piece) if self.preview.ticket.is_for(&job) => {
                if let Piece::Course(course) = &piece {
                    self.take_course(course);
                }
                self.preview.take(piece);
            }
            // These are stale.
            Msg::Glimpse(..) | Msg::Scanned(..) | Msg::Checked(..) | Msg::Preview(..) => {}
            Msg::Planned(job, planned) => self.take_plan(&job, planned),
            Msg::Ran(ran) => self.take_result(ran),
            Msg::Looked(dialog) => {
                self.status.work = None;
                match dialog {
                    Ok(dialog) => self.dialogs.push(dialog),
                    Err(error) => self.fail(&error),
                }
            }
            Msg::Demo(root) => self.open_demo(root),
            Msg::Roots(known) => self.known_roots = known,
            Msg::RootsToPick(known) => self.offer_roots(known),
            Msg::Editor(message) => self.take_editor_message(*message),
            Msg::Completions(typed, names) => self.take_completions(typed, names),
            Msg::Watched(news) => self.take_news(news),
            Msg::Copied(copies) => self.take_copies(copies),
            Msg::BackedUp(done) => {
                let changes = self.watching.take_backups(done, self.clock.now());
                self.listing.note_copies(&changes, self.clock.now());
                if changes.iter().any(|change| change.level == self.preview.path) {
                    self.read_preview();
                }
            }
            Msg::Rings(rings) => {
                if let Some(library) = self.library() {
                    self.watching.note_rings(&library, &rings);
                }
            }
            Msg::Compared(job, differences) => self.take_differences(&job, differences),
            Msg::TwinsCompared(job, sides) => self.take_twins(&job, sides),
            Msg::OfferOfService => {
                self.status.notice.get_or_insert(Line::led(
                    Tone::Accent,
                    "W ",
                    "starts a watcher at login, to keep every save while levelkeep is closed.",
                ));
            }
        }
        if !self.keyboard.is_held && !self.is_loading() {
            for event in std::mem::take(&mut self.keyboard.typed_ahead) {
                self.take_input(event);
            }
        }
        self.follow_cursor();
        self.follow_timeline();
        self.follow_twins();
    }

    pub fn after_drawing(&mut self) {
        self.scanning.until_drawn = None;
        if self.options.colors
            && let Some(Ok(cover)) = &mut self.preview.cover
            && let Some(size) = cover.take_new_size()
        {
            let job = self.preview.ticket.handle();
            self.jobs.push(jobs::preview::encode_cover(job, self.options.graphics, cover.picture.clone(), size));
        }
    }

    fn fail(&mut self, error: &Error) {
        let message = text::sentence(&error.to_string());
        match error {
            Error::Cancelled => self.status.say(Tone::Plain, message),
            Error::Locked(locked) => {
                let then = match self.keyboard.last_action {
                    Some(action) if self.editing.sitting.is_none() => AfterUnlocking::Repeat(action),
                    _ => AfterUnlocking::Nothing,
                };
                self.ask(Prompt::for_password(&locked.cause(), then));
            }
            _ => self.dialogs.push(Dialog::pager("That did not work", vec![Line::led(Tone::Bad, "✗ ", message)])),
        }
    }

    /// Cancels what runs, and ends once it has stopped.
    fn leave(&mut self) {
        self.is_leaving = true;
        self.next_root = None;
        self.status.cancel_work();
    }

    fn rescan_own(&mut self, changed: impl IntoIterator<Item = PathBuf>) {
        self.watching.own_changes_are_done = true;
        self.rescan(changed);
    }

    fn take_scan(&mut self, scan: Result<Scan>) {
        self.scanning.end();
        let Scan { library, earlier, saves, is_read_only } = match scan {
            Ok(scan) => scan,
            Err(error) => {
                self.watching.lose_sight();
                return self.fail(&error);
            }
        };
        let is_first = self.listing.library.is_none();
        if is_first && library.levels.is_empty() {
            self.jobs.push(jobs::known_roots(Msg::Roots));
        }
        if is_first && is_read_only {
            self.watching.watch = None;
        }
        if is_first && self.options.offers_service && self.watching.watch.is_some() && !library.levels.is_empty() {
            self.jobs.push(jobs::offer_service(library.root.clone()));
        }
        self.watching.take_scan(&library, saves, self.clock.now());
        self.listing.take_scan(library.clone(), &earlier, &self.scanning.take_touched(&library));
        if let Some(path) = self.scanning.next_stop.take() {
            self.listing.reveal(&path);
        }
        self.jobs.push(jobs::check(self.scanning.check.renew(), library, self.listing.unchecked()));
        if self.listing.current().is_some_and(|level| level.path == self.preview.path) {
            self.read_preview();
        }
        if !self.to_import.is_empty() {
            let sources = std::mem::take(&mut self.to_import);
            self.propose(PlanDialog::of_import(sources));
        }
        if is_first && !self.options.dry_run {
            self.keyboard.is_held = true;
            self.start_edit_job(EditJob::FindDrafts(DraftSearch::AtStart));
        }
    }

    /// Keeps the side panes on the level under the cursor.
    fn follow_cursor(&mut self) {
        let current = self.listing.current().map(|level| level.path.clone()).unwrap_or_default();
        if self.listing.library.is_none() || current == self.preview.path {
            return;
        }
        self.preview = Preview { path: current, ..Preview::default() };
        if self.listing.current().is_some() {
            self.read_preview();
        }
    }

    fn read_preview(&mut self) {
        if let Some(library) = self.library() {
            self.jobs.push(jobs::preview::read(self.preview.ticket.renew(), library, self.preview.path.clone()));
        }
    }

    fn take_news(&mut self, news: News) {
        match news {
            News::Changed(levels) => self.rescan(levels),
            News::Polling(why) => {
                self.watching.is_polling = true;
                self.status.say(Tone::Warning, why);
            }
            News::Lost => {
                self.watching.lose_sight();
                self.status.say(Tone::Warning, "The folder of levels is gone or was replaced.");
                self.rescan([]);
            }
        }
    }

    fn tick_watch(&mut self) {
        let Some(library) = self.library() else { return };
        if self.holds_back_first_copies() {
            return;
        }
        let round = if !self.is_leaving {
            self.watching.due(self.clock.now())
        } else if self.is_writing() {
            None
        } else {
            self.watching.last_round()
        };
        if let Some(round) = round {
            self.jobs.push(jobs::watch_round(round, library.clone()));
        }
        let backups =
            if self.is_leaving { self.watching.last_backups() } else { self.watching.due_backups(self.clock.now()) };
        self.jobs.extend(backups.map(|round| jobs::back_up(round, library, self.is_leaving)));
    }

    fn take_copies(&mut self, copies: Copies) {
        let was_starting = self.watching.is_starting();
        let changes = self.watching.take_copies(copies, self.clock.now());
        self.listing.note_copies(&changes, self.clock.now());
        for change in changes {
            if change.level == self.preview.path {
                self.read_preview();
            }
            if change.applied && self.status.notice.is_none() && !was_starting {
                self.status.say(Tone::Faint, format!("Autosaved {}.", change.name));
            }
        }
    }
}
