//! The browser's state: a struct for each pane or concern. Nothing here touches the disk.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::dialog::Dialog;
use super::editor::Editing;
use super::field::Field;
use super::jobs;
use super::keyboard::Keyboard;
use super::listing::Listing;
use super::message::{Job, Msg};
use super::options::Options;
use super::preview::Preview;
use super::scanning::Scanning;
use super::status::StatusLine;
use super::watching::Watching;
use crate::base::clock::Clock;
use crate::base::line::Tone;
use crate::library::known_roots::KnownRoot;
use crate::library::known_roots::View;
use crate::library::{Library, NoRoot, Root};

pub struct App {
    pub root: Result<Root, NoRoot>,
    pub options: Options,
    pub clock: Clock,

    pub listing: Listing,
    pub preview: Preview,
    pub status: StatusLine,
    /// The last one is on top, and gets the keys.
    pub dialogs: Vec<Dialog>,
    pub editing: Editing,

    pub keyboard: Keyboard,
    pub scanning: Scanning,
    pub watching: Watching,
    /// Waiting to be started.
    pub jobs: Vec<Job>,

    /// What was dropped on the program. It is offered once the levels are read.
    pub to_import: Vec<PathBuf>,
    /// The folder of a demo that was made from the start screen.
    pub demo: Option<PathBuf>,
    /// The folders that the start screen offers.
    pub known_roots: Vec<KnownRoot>,
    pub is_leaving: bool,
    /// The folder to open once this root has been left in order.
    pub next_root: Option<PathBuf>,
}

impl App {
    pub fn new(mut root: Result<Root, NoRoot>, options: Options, clock: Clock) -> Self {
        let mut listing = Listing::default();
        listing.now = clock.now();
        if let Ok(root) = &mut root
            && let Some(part) = root.part.take()
        {
            listing.filter = Field::new(format!("in:\"{}\"", root.shown(&part)));
        }
        let selected = root.as_ref().ok().and_then(|root| root.selected.clone());
        let mut app = Self {
            root,
            options,
            clock,
            listing,
            preview: Preview::default(),
            status: StatusLine::default(),
            dialogs: Vec::new(),
            editing: Editing::default(),
            keyboard: Keyboard::default(),
            scanning: Scanning::starting_at(selected),
            watching: Watching::new(options),
            jobs: Vec::new(),
            to_import: Vec::new(),
            demo: None,
            known_roots: Vec::new(),
            is_leaving: false,
            next_root: None,
        };
        if app.root.is_err() {
            app.jobs.push(jobs::known_roots(Msg::Roots));
        }
        app.rescan([]);
        app
    }

    /// Takes up the sort and the filter of last time, unless the user has asked for one level or one folder.
    pub fn resume(&mut self, view: View) {
        self.listing.sort = clap::ValueEnum::from_str(&view.sort, true).unwrap_or_default();
        if self.listing.filter.value().is_empty() && self.scanning.next_stop.is_none() && !view.filter.is_empty() {
            self.listing.filter = Field::new(view.filter);
            self.status.say(Tone::Accent, "The filter from last time is on. Esc clears it.");
        }
    }

    pub fn rescan(&mut self, touched: impl IntoIterator<Item = PathBuf>) {
        if let Ok(root) = &self.root {
            let job = self.scanning.begin(touched);
            self.jobs.push(jobs::scan(job, root.clone(), self.clock, self.library()));
        }
    }

    pub fn library(&self) -> Option<Arc<Library>> {
        self.listing.library.clone()
    }

    pub fn is_loading(&self) -> bool {
        self.scanning.is_under_way() && self.listing.library.is_none()
    }

    /// There is no root, or no level in it.
    pub fn shows_start_screen(&self) -> bool {
        !self.is_loading() && self.listing.total() == 0
    }

    /// Whether a change or an editor's job is under way.
    pub fn is_writing(&self) -> bool {
        self.status.work.is_some() || self.editing.jobs_under_way > 0
    }

    pub fn is_finished(&self) -> bool {
        let owes_copies = self.watching.owes_last_copies() && self.listing.library.is_some();
        self.is_leaving && !self.is_writing() && !owes_copies && self.watching.rounds_under_way == 0
    }

    /// Whether reading more keys now could take them from an outside editor.
    pub fn may_need_terminal(&self) -> bool {
        self.editing.needs_terminal || self.keyboard.is_about_to_go_outside()
    }

    /// How long the screen stays right with no message.
    pub fn next_tick(&self) -> Duration {
        let is_planning = matches!(self.dialogs.last(), Some(Dialog::Plan(dialog)) if dialog.planning.is_some());
        let is_counting = self.editing.sitting.as_ref().is_some_and(|sitting| sitting.deadline.is_some());
        let millis = if self.status.work.is_some() || is_planning {
            80
        } else if is_counting {
            250
        } else {
            30_000
        };
        let next_copy = self.watching.watch.as_ref().and_then(|watch| watch.next_in(self.clock.now()));
        match next_copy {
            Some(next_copy) if !self.holds_back_first_copies() => Duration::from_millis(millis).min(next_copy),
            _ => Duration::from_millis(millis),
        }
    }

    /// They can take every core, so the history that is on screen is read first.
    pub fn holds_back_first_copies(&self) -> bool {
        let is_reading = self.listing.current().is_some() && self.preview.course.is_none();
        is_reading && self.watching.is_starting() && !self.is_leaving
    }
}
