//! The browser's watch: rows follow the disk, and a level that changes gets an autosave.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::app::{App, Msg};
use super::workers::{Job, Lane};
use crate::base::clock::Time;
use crate::base::line::{Line, Tone};
use crate::disk::Progress;
use crate::library::watcher::News;
use crate::ops::Report;
use crate::ops::watch::{self, Saves, Schedule};

pub struct Watching {
    pub autosaves: bool,
    pub is_polling: bool,
    /// Above the status line, until the next key.
    pub warnings: Vec<Line>,
    pub schedule: Schedule,
    /// Levels that we are changing ourselves, until the scan after that.
    pub own: BTreeSet<PathBuf>,
}

impl Watching {
    pub fn new(autosaves: bool, interval: chrono::TimeDelta) -> Self {
        let schedule = Schedule::every(interval);
        Self { autosaves, is_polling: false, warnings: Vec::new(), schedule, own: BTreeSet::new() }
    }

    /// Our own change has just copied the level, and is no cause for a warning.
    pub fn note_own_change(&mut self, level: PathBuf, now: Time) {
        self.schedule.rest(level.clone(), now);
        self.own.insert(level);
    }

    pub fn take_saves(&mut self, Saves { changed, warnings }: Saves) {
        self.schedule.add(changed.into_iter().filter(|_| self.autosaves));
        let foreign = warnings.into_iter().filter(|(level, _)| !self.own.contains(level));
        self.warnings.splice(0..0, foreign.map(|(_, text)| Line::led(Tone::Bad, "✗ ", text)));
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
        }
    }

    pub fn toggle_autosave(&mut self) {
        self.watching = Watching {
            is_polling: self.watching.is_polling,
            ..Watching::new(!self.watching.autosaves && !self.options.dry_run, self.options.interval)
        };
        let state = if self.watching.autosaves { "on: a level that changes is copied to its ring" } else { "off" };
        self.say(Tone::Plain, format!("Autosave is {state}."));
    }

    pub fn tick_watch(&mut self) {
        let (mut due, now) = (self.watching.schedule.take_due(self.clock.now()), self.clock.now());
        let Some(library) = self.library().filter(|_| !self.is_leaving) else { return };
        due.retain(|path| library.level_at(path).is_some_and(|level| level.read_only.is_none()));
        if !due.is_empty() {
            due.iter().for_each(|level| self.watching.schedule.rest(level.clone(), now));
            self.unanswered += 1;
            let copy = move || watch::copy(&library, due, &Progress::default()).unwrap_or_default();
            self.jobs.push(Job::new(Lane::Work, move |post| post(Msg::Copied(copy()))));
        }
    }

    pub fn take_copies(&mut self, report: Report) {
        self.unanswered -= 1;
        for change in report.changes {
            let problems = change.error.iter().chain(&change.notes);
            self.watching
                .warnings
                .extend(problems.map(|problem| {
                    Line::led(Tone::Warning, "! ", format!("Autosave of {}: {problem}", change.folder))
                }));
            if let Some(library) = self.library().filter(|_| change.level == self.preview.path) {
                self.jobs.push(self.preview.job(library));
            }
            if change.applied && self.notice.is_none() {
                self.say(Tone::Faint, format!("Autosaved {}.", change.folder));
            }
        }
    }
}
