//! Going from one root to another.

use std::path::PathBuf;

use crate::base::error::Result;
use crate::base::line::Tone;
use crate::library::Root;
use crate::library::known_roots::KnownRoot;
use crate::tui::app::App;
use crate::tui::dialog::menus;
use crate::tui::jobs;
use crate::tui::message::Msg;
use crate::tui::options::Options;

impl App {
    pub(super) fn ask_for_root(&mut self) {
        self.keyboard.is_held = true;
        self.jobs.push(jobs::known_roots(Msg::RootsToPick));
    }

    pub(super) fn offer_roots(&mut self, known: Vec<KnownRoot>) {
        self.keyboard.is_held = false;
        self.dialogs.push(menus::roots(&self.other_roots(&known), self.clock));
    }

    /// All but the one that is open.
    pub fn other_roots<'a>(&self, known: &'a [KnownRoot]) -> Vec<&'a KnownRoot> {
        let is_open = |one: &KnownRoot| self.root.as_ref().is_ok_and(|root| root.path == one.path);
        known.iter().filter(|one| !is_open(one)).collect()
    }

    /// The levels here get their last copies first, as when the browser ends.
    pub(super) fn leave_for(&mut self, root: PathBuf) {
        if self.is_writing() {
            return self.status.say(Tone::Warning, "A change is under way. Wait for it, or cancel it with Esc.");
        }
        self.leave();
        self.next_root = Some(root);
    }

    /// If the other could not be opened, this one is opened again.
    pub fn switch_to(&mut self, other: Result<Root>) {
        let (root, options, error) = match other {
            Ok(root) => (Ok(root), Options { offers_service: true, ..self.options }, None),
            Err(error) => (self.root.clone(), self.options, Some(error)),
        };
        let before = std::mem::replace(self, Self::new(root, options, self.clock));
        self.demo = before.demo;
        self.watching.parting_words = before.watching.parting_words;
        if let Some(error) = error {
            self.fail(&error);
        }
    }

    pub(super) fn start_demo(&mut self) {
        if self.options.dry_run {
            self.status.say(Tone::Warning, "This is a dry run, and the demo writes a copy.");
        } else if self.status.begin("Copying the samples").is_some() {
            self.jobs.push(jobs::demo(self.clock));
        }
    }

    pub(super) fn open_demo(&mut self, root: Result<Root>) {
        self.status.work = None;
        match root {
            Ok(root) => {
                let demo = Some(root.path.clone());
                *self = Self {
                    demo,
                    is_leaving: self.is_leaving,
                    ..Self::new(Ok(root), Options { offers_service: false, ..self.options }, self.clock)
                };
            }
            Err(error) => self.fail(&error),
        }
    }
}
