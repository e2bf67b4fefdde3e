//! Where a watcher's words go: to the terminal, to its log, or, while a command has the terminal, nowhere until the end.

use std::path::PathBuf;

use super::args::WatchArgs;
use super::context::Context;
use crate::base::error::Result;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::disk::own_notes;
use crate::library::Root;
use crate::ops::{ChangeReport, Report};
use crate::session::watch::Health;

pub struct Voice<'a> {
    context: &'a Context,
    /// The root whose log gets every line instead.
    log: Option<PathBuf>,
    has_command: bool,
    is_standing_by: bool,
    whole: Report,
    versions: usize,
    backups: usize,
}

impl<'a> Voice<'a> {
    pub fn new(context: &'a Context, args: &WatchArgs, root: &Root) -> Self {
        Self {
            context,
            log: args.log.then(|| root.path.clone()),
            has_command: !args.command.is_empty(),
            is_standing_by: false,
            whole: Report { root: root.path.display().to_string(), ..Report::default() },
            versions: 0,
            backups: 0,
        }
    }

    /// `false`: there is no log. One that cannot be written must not cost a copy.
    fn logs(&self, line: &str) -> bool {
        const LONGEST: usize = 2000;
        let Some(root) = &self.log else { return false };
        let clock = self.context.clock;
        let _ = own_notes::log(
            root,
            &format!("{} {}", clock.date_and_time(clock.now()), text::clip(&text::inert(line), LONGEST)),
        );
        true
    }

    pub fn say(&self, tone: Tone, line: &str) {
        if !self.logs(line) && !self.has_command && (tone == Tone::Warning || !self.context.console.is_quiet) {
            let clock = self.context.clock;
            let time = clock.local(clock.now()).format("%H:%M:%S ").to_string();
            // A terminal that has been closed must not cost the last copy.
            let _ = self.context.console.print(&[Line::led(tone, time, line)]);
        }
    }

    pub fn warn(&self, line: &str) {
        if !self.logs(&format!("warning: {line}")) {
            self.context.console.tell(&[Line::led(Tone::Warning, "warning: ", line)]);
        }
    }

    pub fn note_health(&mut self, health: Health) {
        match (std::mem::replace(&mut self.is_standing_by, health == Health::StandingBy), self.is_standing_by) {
            (false, true) => {
                self.say(Tone::Warning, "Another watcher is at work here. Standing by, to take over when it ends.")
            }
            (true, false) => self.say(Tone::Faint, "The other watcher has ended. Taking over."),
            _ => {}
        }
    }

    /// Says whether none of them failed.
    pub fn report(&mut self, changes: Vec<ChangeReport>) -> bool {
        for change in &changes {
            for problem in change.error.iter().chain(&change.notes) {
                self.warn(&format!("{}: {problem}", change.name));
            }
            for one in &change.left_out {
                self.warn(&format!("{}: its backup lacks {} ({})", change.name, one.file, one.reason));
            }
            if change.applied {
                self.say(Tone::Good, &format!("{}: {}", change.name, what_was_done(change)));
            }
            self.whole.applied |= change.applied;
            self.versions += change.versions.len();
            self.backups += change.snapshots.iter().filter(|id| is_backup(id)).count();
        }
        let is_complete = changes.iter().all(|change| change.error.is_none());
        if self.context.console.json {
            self.whole.changes.extend(changes);
        }
        is_complete
    }

    pub fn finish(&self) -> Result<()> {
        if self.has_command {
            let line = format!(
                "levelkeep kept {} and {}.",
                text::count(self.versions, "version"),
                text::count(self.backups, "backup")
            );
            self.context.console.tell(&[Line::new(Tone::Faint, line)]);
        }
        self.context.console.answer(&self.whole, Vec::new)
    }
}

fn is_backup(id: &str) -> bool {
    !id.starts_with(crate::history::ring_folders::PREFIX)
}

fn what_was_done(change: &ChangeReport) -> String {
    match (&change.snapshots[..], &change.versions[..]) {
        ([id, ..], _) if is_backup(id) => format!("backed up as {id} ({})", change.summary),
        ([_, ..], _) => format!("saved {}", change.snapshots.join(", ")),
        ([], [only]) => format!("kept version {only}"),
        ([], []) => change.summary.clone(),
        ([], several) => format!("kept {}", text::count(several.len(), "version")),
    }
}
