//! The browser's side of the watch: rows follow the disk, and the watch's rounds run as jobs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use chrono::TimeDelta;

use super::options::Options;
use crate::base::clock::Time;
use crate::base::line::{Line, Tone};
use crate::library::Library;
use crate::ops::ChangeReport;
use crate::session::saves::{Saves, Warning};
use crate::session::watch::{BackedUp, BackupRound, Copies, Health, Round, Watch};

#[derive(Default)]
pub struct Watching {
    /// `None` while autosave is off.
    pub watch: Option<Watch>,
    pub is_polling: bool,
    /// Above the status line, until the next key.
    pub warnings: Vec<Line>,
    /// Levels that we are changing ourselves, until the scan after that.
    own: BTreeSet<PathBuf>,
    /// The next scan is the first to see those changes whole.
    pub own_changes_are_done: bool,
    pub rounds_under_way: usize,
    /// To say once the terminal is given back: the saves that have no copy.
    pub parting_words: Vec<String>,
    /// The round on the way out has been started.
    is_on_last_round: bool,
    /// And so have the backups after that.
    is_on_last_backups: bool,
}

impl Watching {
    pub fn new(options: Options) -> Self {
        let watch = if options.autosave && !options.dry_run { Some(Watch::new(options.interval, None)) } else { None };
        Self { watch, ..Self::default() }
    }

    pub fn switch_on(&mut self, interval: TimeDelta, library: Option<&Library>) {
        let watch = self.watch.insert(Watch::new(interval, None));
        if let Some(library) = library {
            watch.take_scan(library, Vec::new());
        }
    }

    pub fn is_starting(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.health() == Health::Starting)
    }

    pub fn owes_last_copies(&self) -> bool {
        self.watch.is_some() && !self.is_on_last_backups
    }

    fn owes_last_round(&self) -> bool {
        self.watch.is_some() && !self.is_on_last_round
    }

    pub fn due(&mut self, now: Time) -> Option<Round> {
        let round = self.watch.as_mut()?.due(now)?;
        self.rounds_under_way += 1;
        Some(round)
    }

    pub fn last_round(&mut self) -> Option<Round> {
        if !self.owes_last_round() || self.rounds_under_way > 0 {
            return None;
        }
        let round = self.watch.as_mut()?.last()?;
        self.is_on_last_round = true;
        self.rounds_under_way += 1;
        Some(round)
    }

    pub fn due_backups(&mut self, now: Time) -> Option<BackupRound> {
        let round = self.watch.as_mut()?.due_backups(now)?;
        self.rounds_under_way += 1;
        Some(round)
    }

    pub fn last_backups(&mut self) -> Option<BackupRound> {
        if !self.is_on_last_round || self.is_on_last_backups || self.rounds_under_way > 0 {
            return None;
        }
        self.is_on_last_backups = true;
        let round = self.watch.as_mut()?.last_backups()?;
        self.rounds_under_way += 1;
        Some(round)
    }

    /// Like [`Watching::take_copies`].
    pub fn take_backups(&mut self, done: BackedUp, now: Time) -> Vec<ChangeReport> {
        self.rounds_under_way -= 1;
        let changes = self.watch.as_mut().map(|watch| watch.take_backups(done, now)).unwrap_or_default();
        self.warn_of("Backup", &changes);
        changes
    }

    pub fn note_rings(&mut self, library: &Library, rings: &BTreeSet<PathBuf>) {
        if let Some(watch) = &mut self.watch {
            watch.note_saves(rings.iter().flat_map(|ring| library.levels_of_ring(ring)));
        }
    }

    /// Warns of what went wrong, and gives what there is to hear of.
    pub fn take_copies(&mut self, copies: Copies, now: Time) -> Vec<ChangeReport> {
        self.rounds_under_way -= 1;
        let Some(watch) = &mut self.watch else { return Vec::new() };
        let changes = watch.take_copies(copies, now);
        self.warn_of("Autosave", &changes);
        changes
    }

    fn warn_of(&mut self, what: &str, changes: &[ChangeReport]) {
        for change in changes {
            for problem in change.error.iter().chain(&change.notes) {
                let text = format!("{what} of {}: {problem}", change.name);
                if self.is_on_last_round && change.error.is_some() {
                    self.parting_words.push(text.clone());
                }
                self.warnings.push(Line::led(Tone::Warning, "! ", text));
            }
        }
    }

    /// For the header.
    pub fn state(&self) -> (Tone, String) {
        match self.watch.as_ref().map(Watch::health) {
            None => (Tone::Warning, "autosave off".into()),
            Some(Health::On) => (Tone::Good, "autosave on".into()),
            Some(Health::StandingBy) => (Tone::Good, "autosave on (another watcher)".into()),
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

    pub fn take_scan(&mut self, library: &Library, Saves { changed, edited, warnings }: Saves, now: Time) {
        if let Some(watch) = &mut self.watch {
            watch.take_scan(library, changed);
            watch.note_saves(edited.clone());
            watch.note_changes(edited.into_iter().filter(|level| !self.own.contains(level)), now);
        }
        let foreign = warnings.into_iter().filter(|(level, _)| !self.own.contains(level));
        let lines = foreign.map(|(_, warning)| match warning {
            Warning::Damaged(message) => Line::led(Tone::Bad, "✗ ", message),
            Warning::Shrank { called: name, finding } => {
                Line::led(Tone::Warning, "! ", format!("{name}: {}.", finding.cause))
            }
        });
        self.warnings.splice(0..0, lines);
        if self.own_changes_are_done {
            self.own_changes_are_done = false;
            self.own.clear();
        }
    }

    pub fn lose_sight(&mut self) {
        if let Some(watch) = &mut self.watch {
            watch.lose_sight();
        }
    }
}
