//! The browser's side of the watch: rows follow the disk, and the watch's rounds run as jobs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::app::{App, Msg};
use super::workers::{Job, Lane};
use crate::base::clock::Time;
use crate::base::line::{Line, Tone};
use crate::library::Library;
use crate::library::watcher::News;
use crate::session::saves::{Saves, Warning};
use crate::session::watch::{Copies, Health, Watch};

#[derive(Default)]
pub struct Watching {
    /// `None` while autosave is off.
    pub watch: Option<Watch>,
    pub is_polling: bool,
    /// Above the status line, until the next key.
    pub warnings: Vec<Line>,
    /// Levels that we are changing ourselves, until the scan after that.
    pub own: BTreeSet<PathBuf>,
    /// To say once the terminal is given back: the saves that have no copy.
    pub parting_words: Vec<String>,
    /// The round on the way out has been started.
    is_on_last_round: bool,
}

impl Watching {
    pub fn new(autosaves: bool, interval: chrono::TimeDelta) -> Self {
        Self { watch: autosaves.then(|| Watch::new(interval, None)), ..Self::default() }
    }

    /// For the header.
    pub fn state(&self) -> (Tone, String) {
        match self.watch.as_ref().map(Watch::health) {
            None => (Tone::Warning, "autosave off".into()),
            Some(Health::On) => (Tone::Good, "autosave on".into()),
            Some(Health::Starting) => (Tone::Faint, "autosave starting".into()),
            Some(Health::Failing(levels)) => (Tone::Bad, format!("autosave failing for {levels}")),
            Some(Health::Blind) => (Tone::Bad, "autosave paused".into()),
        }
    }

    /// Our own change has just copied the level, and is no cause for a warning.
    pub fn note_own_change(&mut self, level: PathBuf, now: Time) {
        if let Some(watch) = &mut self.watch {
            watch.rest(level.clone(), now);
        }
        self.own.insert(level);
    }

    pub fn take_scan(&mut self, library: &Library, Saves { changed, warnings }: Saves) {
        if let Some(watch) = &mut self.watch {
            watch.take_scan(library, changed);
        }
        let foreign = warnings.into_iter().filter(|(level, _)| !self.own.contains(level));
        let lines = foreign.map(|(_, warning)| match warning {
            Warning::Damaged(message) => Line::led(Tone::Bad, "✗ ", message),
            Warning::Shrank { name, finding, .. } => {
                Line::led(Tone::Warning, "! ", format!("{name}: {}.", finding.cause))
            }
        });
        self.warnings.splice(0..0, lines);
    }

    pub fn lose_sight(&mut self) {
        if let Some(watch) = &mut self.watch {
            watch.lose_sight();
        }
    }
}

impl App {
    pub fn take_news(&mut self, news: News) {
        match news {
            News::Changed(levels) => self.rescan(levels),
            News::Polling(why) => {
                self.watching.is_polling = true;
                self.say(Tone::Warning, why);
            }
            News::Lost => {
                self.watching.lose_sight();
                self.say(Tone::Warning, "The folder of levels is gone or was replaced.");
                self.rescan([]);
            }
        }
    }

    pub fn toggle_autosave(&mut self) {
        if self.watching.watch.take().is_some() || self.options.dry_run {
            return self.say(Tone::Plain, "Autosave is off.");
        }
        let (watch, library) =
            (self.watching.watch.insert(Watch::new(self.options.interval, None)), &self.listing.library);
        if let Some(library) = library {
            watch.take_scan(library, Vec::new());
        }
        self.say(Tone::Plain, "Autosave is on: a level that changes is copied to its ring.");
    }

    /// Whether leaving still has to wait for the watch.
    pub fn owes_last_copies(&self) -> bool {
        self.watching.watch.is_some() && self.listing.library.is_some() && !self.watching.is_on_last_round
    }

    pub fn tick_watch(&mut self) {
        let is_last = self.is_leaving && self.owes_last_copies() && self.work.is_none() && self.unanswered == 0;
        let (Some(library), Some(watch)) = (self.library(), &mut self.watching.watch) else { return };
        let round = match (self.is_leaving, is_last) {
            (false, _) => watch.due(self.clock.now()),
            (true, true) => watch.last(),
            (true, false) => None,
        };
        if let Some(round) = round {
            self.watching.is_on_last_round = is_last;
            self.unanswered += 1;
            self.jobs.push(Job::new(Lane::Watch, move |post| post(Msg::Copied(round.run(&library)))));
        }
    }

    pub fn take_copies(&mut self, copies: Copies) {
        self.unanswered -= 1;
        let Some(watch) = &mut self.watching.watch else { return };
        let is_starting = watch.health() == Health::Starting;
        for change in watch.take_copies(copies, self.clock.now()) {
            for problem in change.error.iter().chain(&change.notes) {
                let text = format!("Autosave of {}: {problem}", change.folder);
                if self.watching.is_on_last_round && change.error.is_some() {
                    self.watching.parting_words.push(text.clone());
                }
                self.watching.warnings.push(Line::led(Tone::Warning, "! ", text));
            }
            if let Some(library) = self.library().filter(|_| change.level == self.preview.path) {
                self.jobs.push(self.preview.job(library));
            }
            if change.applied && self.notice.is_none() && !is_starting {
                self.say(Tone::Faint, format!("Autosaved {}.", change.folder));
            }
        }
    }
}
