//! The browser's state, and what each message does to it. Nothing here touches the disk.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use crossterm::event::Event;

use super::Options;
use super::changes::Work;
use super::dialog::{Dialog, Pager};
use super::editor::{Answer, Sitting, Then};
use super::jobs::{self, Prepared, Ran, Scan, Stub, Ticket};
use super::keys::Action;
use super::listing::Listing;
use super::preview::{Piece, Preview};
use super::watching::Watching;
use super::workers::Job;
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::library::watcher::News;
use crate::library::{Level, Library, NoRoot, Root};
use crate::session::outside::OutsideEdit;
use crate::session::watch::Copies;

pub enum Msg {
    Input(Vec<Event>),
    Tick,
    /// A signal, or the terminal is gone.
    Terminate,
    /// The scan goes on once the sender is dropped.
    Glimpse(Stub, Vec<Level>, Sender<()>),
    Scanned(Stub, Result<Scan>),
    Checked(Stub, Box<Level>),
    Preview(Stub, Piece),
    Planned(Stub, Result<Box<Prepared>>),
    Ran(Result<Box<Ran>>),
    Looked(Result<Dialog>),
    Demo(Result<Root>),
    Editor(Box<Answer>),
    Watched(News),
    /// What was typed, and the names that it could go on with.
    Completions(String, Vec<String>),
    Copied(Copies),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Levels,
    Filter,
    History,
}

pub struct App {
    pub root: std::result::Result<Root, NoRoot>,
    pub options: Options,
    pub clock: Clock,
    pub listing: Listing,
    pub preview: Preview,
    pub focus: Focus,
    /// The last one is on top, and gets the keys.
    pub dialogs: Vec<Dialog>,
    pub work: Option<Work>,
    /// The status line, until the next key.
    pub notice: Option<Line>,
    /// Waiting to be started.
    pub jobs: Vec<Job>,
    pub demo: Option<PathBuf>,
    pub is_leaving: bool,
    /// To do again once a password has been given.
    pub last_action: Option<Action>,
    pub watching: Watching,
    pub editor: Option<Box<Sitting>>,
    /// A save that was asked for while another ran.
    pub after_saving: Option<Then>,
    /// An outside editor is about to start, so no more keys are read.
    pub needs_terminal: bool,
    /// Its file is ready.
    pub outside_edit: Option<OutsideEdit>,
    /// Drafts, saves and autosaves that are under way.
    pub unanswered: usize,
    /// The next keys are meant for something that is not on screen yet.
    pub holds_keys: bool,
    /// Those keys, and any that came before the first scan was done.
    pub typed_ahead: Vec<Event>,
    /// Where the cursor goes once the next scan is in.
    pub next_stop: Option<PathBuf>,
    /// Levels to check again after the next scan, even if they look the same.
    touched: BTreeSet<PathBuf>,
    /// The next scan is the first to see a change of ours whole.
    ends_own_change: bool,
    pub until_drawn: Option<Sender<()>>,
    scan: Option<Ticket>,
    check: Ticket,
}

impl App {
    pub fn new(root: std::result::Result<Root, NoRoot>, options: Options, clock: Clock) -> Self {
        let mut app = Self {
            next_stop: root.as_ref().ok().and_then(|root| root.selected.clone()),
            root,
            options,
            clock,
            listing: Listing::default(),
            preview: Preview::default(),
            focus: Focus::Levels,
            dialogs: Vec::new(),
            work: None,
            notice: None,
            jobs: Vec::new(),
            demo: None,
            is_leaving: false,
            watching: Watching::new(options.autosave && !options.dry_run, options.interval),
            editor: None,
            last_action: None,
            after_saving: None,
            needs_terminal: false,
            outside_edit: None,
            unanswered: 0,
            holds_keys: false,
            typed_ahead: Vec::new(),
            ends_own_change: false,
            touched: BTreeSet::new(),
            until_drawn: None,
            scan: None,
            check: Ticket::default(),
        };
        app.rescan([]);
        app
    }

    pub fn update(&mut self, message: Msg) {
        let is_scan = |stub: &Stub| self.scan.as_ref().is_some_and(|ticket| ticket.is_for(stub));
        match message {
            Msg::Input(events) => events.into_iter().for_each(|event| self.take_input(event)),
            Msg::Tick => {
                self.listing.settle();
                self.tick_editor();
                self.tick_watch();
            }
            Msg::Editor(answer) => self.take_editor_answer(*answer),
            Msg::Completions(typed, names) => {
                if let Some(Dialog::Prompt(prompt)) = self.dialogs.last_mut() {
                    self.jobs.extend(prompt.take_completions(typed, names));
                }
            }
            Msg::Watched(news) => self.take_news(news),
            Msg::Copied(copies) => self.take_copies(copies),
            Msg::Terminate => self.leave(),
            Msg::Glimpse(stub, levels, shown) if is_scan(&stub) => {
                self.listing.show_glimpse(levels);
                self.until_drawn = Some(shown);
            }
            Msg::Scanned(stub, scan) if is_scan(&stub) => self.take_scan(scan),
            Msg::Checked(stub, level) if self.check.is_for(&stub) || self.preview.ticket.is_for(&stub) => {
                self.listing.take_check(level);
            }
            Msg::Preview(stub, piece) if self.preview.ticket.is_for(&stub) => self.preview.take(piece),
            Msg::Glimpse(..) | Msg::Scanned(..) | Msg::Checked(..) | Msg::Preview(..) => {}
            Msg::Planned(stub, prepared) => self.take_plan(&stub, prepared),
            Msg::Ran(ran) => self.take_result(ran),
            Msg::Looked(dialog) => {
                self.work = None;
                match dialog {
                    Ok(dialog) => self.dialogs.push(dialog),
                    Err(error) => self.fail(&error),
                }
            }
            Msg::Demo(root) => {
                self.work = None;
                match root {
                    Ok(root) => {
                        *self = Self {
                            demo: Some(root.path.clone()),
                            is_leaving: self.is_leaving,
                            ..Self::new(Ok(root), self.options, self.clock)
                        }
                    }
                    Err(error) => self.fail(&error),
                }
            }
        }
        if !self.holds_keys && !self.is_loading() {
            std::mem::take(&mut self.typed_ahead).into_iter().for_each(|event| self.take_input(event));
        }
        self.follow_cursor();
    }

    pub fn is_finished(&self) -> bool {
        self.is_leaving && self.work.is_none() && self.unanswered == 0 && !self.owes_last_copies()
    }

    /// How long the screen stays right with no message.
    pub fn next_tick(&self) -> Duration {
        let is_planning = matches!(self.dialogs.last(), Some(Dialog::Plan(dialog)) if dialog.planning.is_some());
        let is_counting = self.editor.as_ref().is_some_and(|sitting| sitting.deadline.is_some());
        let millis = if self.work.is_some() || is_planning {
            80
        } else if is_counting {
            250
        } else {
            30_000
        };
        let next_copy = self.watching.watch.as_ref().and_then(|watch| watch.next_in(self.clock.now()));
        Duration::from_millis(millis).min(next_copy.unwrap_or(Duration::MAX))
    }

    pub fn library(&self) -> Option<Arc<Library>> {
        self.listing.library.clone()
    }

    pub fn is_loading(&self) -> bool {
        self.scan.is_some() && self.listing.library.is_none()
    }

    /// There is no root, or no level in it.
    pub fn shows_start_screen(&self) -> bool {
        !self.is_loading() && self.listing.total() == 0
    }

    pub fn say(&mut self, tone: Tone, text: impl Into<String>) {
        self.notice = Some(Line::new(tone, text));
    }

    pub fn fail(&mut self, error: &Error) {
        let message = text::sentence(&error.to_string());
        match error {
            Error::Cancelled => self.say(Tone::Plain, message),
            Error::Locked(why) => {
                let again = self.last_action.filter(|_| self.editor.is_none());
                self.unlock(why, move |app| again.into_iter().for_each(|action| app.act(action)));
            }
            _ => self.dialogs.push(Pager::dialog("That did not work", vec![Line::led(Tone::Bad, "✗ ", message)])),
        }
    }

    /// Cancels what runs, and ends once it has stopped.
    pub fn leave(&mut self) {
        self.is_leaving = true;
        self.work.iter().for_each(|work| work.ticket.progress().cancel());
    }

    pub fn rescan(&mut self, touched: impl IntoIterator<Item = PathBuf>) {
        let Ok(root) = &self.root else { return };
        self.touched.extend(touched);
        let stub = self.scan.insert(Ticket::default()).stub();
        self.jobs.push(jobs::scan(stub, root.clone(), self.clock, self.library()));
    }

    pub fn rescan_own(&mut self, changed: impl IntoIterator<Item = PathBuf>) {
        self.ends_own_change = true;
        self.rescan(changed);
    }

    fn take_scan(&mut self, scan: Result<Scan>) {
        self.scan = None;
        match scan {
            Ok(Scan { library, earlier, saves, is_read_only }) => {
                let is_first = self.listing.library.is_none();
                if is_first && is_read_only {
                    self.watching.watch = None;
                }
                self.watching.take_scan(&library, saves);
                if std::mem::take(&mut self.ends_own_change) {
                    self.watching.own.clear();
                }
                // A mod's findings depend on the others.
                let mods = || {
                    library
                        .levels
                        .iter()
                        .filter(|level| level.kind().checks_across.is_some())
                        .map(|level| level.path.clone())
                };
                if !self.touched.is_empty() {
                    self.touched.extend(mods());
                }
                self.listing.take_scan(library.clone(), &earlier, &std::mem::take(&mut self.touched));
                if let Some(path) = self.next_stop.take() {
                    self.listing.reveal(&path);
                }
                self.check = Ticket::default();
                self.jobs.push(jobs::check(self.check.stub(), library.clone(), self.listing.unchecked()));
                if self.listing.current().is_some_and(|level| level.path == self.preview.path) {
                    self.jobs.push(self.preview.job(library));
                }
                if is_first {
                    self.holds_keys = !self.options.dry_run;
                    self.look_for_drafts(false);
                }
            }
            Err(error) => {
                self.watching.lose_sight();
                self.fail(&error);
            }
        }
    }

    /// Keeps the side panes on the level under the cursor.
    pub fn follow_cursor(&mut self) {
        let current = self.listing.current().map(|level| level.path.clone()).unwrap_or_default();
        if let Some(library) = self.library().filter(|_| current != self.preview.path) {
            self.preview = Preview { path: current, ..Preview::default() };
            self.jobs.extend(self.listing.current().is_some().then(|| self.preview.job(library)));
        }
    }
}
