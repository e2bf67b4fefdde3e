//! `watch`: runs until it is stopped or its command ends, and says what it copies and what breaks.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::args::WatchArgs;
use super::change::carry_out;
use super::console::Console;
use super::context::Context;
use super::exit::Exit;
use super::watch_voice::Voice;
use crate::base::clock::Clock;
use crate::base::error::{Error, IoContext, Result};
use crate::base::line::{Line, Tone};
use crate::base::{platform, text};
use crate::library::watcher::{self, News};
use crate::library::{Library, Root};
use crate::session::Request;
use crate::session::saves::{self, Saves};
use crate::session::watch::{BackedUp, Health, Watch};

/// As a shell has it.
const COMMAND_NOT_FOUND: i32 = 127;

enum Message {
    Levels(News),
    Rings(BTreeSet<PathBuf>),
    BackedUp(BackedUp),
    /// With its exit code.
    CommandEnded(i32),
    Stop,
}

struct Watcher<'a> {
    watch: Watch,
    library: Arc<Library>,
    voice: Voice<'a>,
    clock: Clock,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// Every level is looked at again once the folder is back.
    has_lost_sight: bool,
}

pub fn watch(context: &Context, args: &WatchArgs) -> Result<Exit> {
    let root = find_root(context, args)?;
    if context.globals.dry_run {
        return carry_out(context, &root, |library| Ok(Request::Autosave(chosen(library))));
    }
    let mut watcher = Watcher::start(context, args, &root)?;
    if !args.command.is_empty() {
        watcher.take_first_copies();
        let mut child = launch(context.console, &args.command);
        let sender = watcher.sender.clone();
        std::thread::spawn(move || sender.send(Message::CommandEnded(child.wait().map_or(1, platform::exit_code))));
    }
    let mut code = watcher.run();
    if !args.command.is_empty() {
        watcher.watch.stop_standing_by();
    }
    let is_complete = watcher.finish(&mut code);
    let printed = watcher.voice.finish();
    if args.command.is_empty() {
        return printed.map(|()| Exit::failed_if(!is_complete));
    }
    // Ctrl-C reaches both. A command that goes on may hold unsaved work, and is never ended from here.
    if code.is_none()
        && let Ok(Message::CommandEnded(late)) = watcher.messages.recv_timeout(Duration::from_secs(2))
    {
        code = Some(late);
    }
    std::process::exit(code.unwrap_or_else(|| {
        watcher.voice.warn("The command is still running, and its saves are no longer kept.");
        Exit::Failed as i32
    }))
}

/// A launch option must start the game even if nothing can be watched.
pub fn run_unwatched(console: Console, command: &[OsString], error: &Error) -> ! {
    console.tell(&[Line::led(Tone::Warning, "warning: ", format!("no save is being kept: {error}"))]);
    std::process::exit(launch(console, command).wait().map_or(1, platform::exit_code))
}

fn launch(console: Console, command: &[OsString]) -> Child {
    Command::new(&command[0]).args(&command[1..]).spawn().unwrap_or_else(|error| {
        let message = format!("cannot run {}: {error}. Give its whole path", command[0].display());
        console.tell(&[Line::led(Tone::Bad, "error: ", message)]);
        std::process::exit(COMMAND_NOT_FOUND)
    })
}

fn find_root(context: &Context, args: &WatchArgs) -> Result<Root> {
    // At login, its disk may not be there yet.
    while args.log && args.command.is_empty() && context.globals.root.as_ref().is_some_and(|root| !root.exists()) {
        std::thread::sleep(Duration::from_secs(2));
    }
    context.root(None)
}

fn chosen(library: &Library) -> Vec<PathBuf> {
    library.root.selected.clone().map_or_else(|| library.paths(), |level| vec![level])
}

impl<'a> Watcher<'a> {
    fn start(context: &'a Context, args: &WatchArgs, root: &Root) -> Result<Self> {
        let clock = context.clock;
        let interval = args.interval.unwrap_or(context.config.interval());
        let (sender, messages) = mpsc::channel();
        let [on_signal, on_levels, on_rings] = [(); 3].map(|()| sender.clone());
        platform::on_termination(move || drop(on_signal.send(Message::Stop))).doing("listen for", "Ctrl-C".as_ref())?;
        watcher::watch(root.levels.clone(), move |news| on_levels.send(Message::Levels(news)).is_ok());
        let library = Arc::new(Library::scan(root, clock)?);
        watcher::watch_rings(library.store.rings.clone(), move |rings| on_rings.send(Message::Rings(rings)).is_ok());
        let mut watch = Watch::new(interval, root.selected.clone());
        watch.report_for_duty(&root.path, clock.now());
        watch.take_scan(&library, Vec::new());
        if args.command.is_empty() {
            watch.back_up_all(&library, clock.now());
        }
        let mut voice = Voice::new(context, args, root);
        let levels = chosen(&library);
        let count = text::count(levels.len(), "level");
        let seconds = interval.as_seconds_f64();
        let folder = root.levels.display();
        voice.say(Tone::Faint, &format!("Watching {count} in {folder}: a version of every save, and an autosave at most every {seconds} s. Ctrl-C stops."));
        voice.note_health(watch.health());
        // A game does not wait for every level to be read.
        for warning in
            levels.iter().filter(|_| args.command.is_empty()).filter_map(|level| saves::warning(&library, level))
        {
            voice.warn(&warning.message());
        }
        Ok(Self { watch, library, voice, clock, sender, messages, has_lost_sight: false })
    }

    /// Before a command can change anything, for as long as its user may be kept waiting.
    fn take_first_copies(&mut self) {
        let start = Instant::now();
        while self.watch.health() == Health::Starting && start.elapsed() < Duration::from_secs(5) {
            self.do_what_is_due();
        }
    }

    fn do_what_is_due(&mut self) {
        if let Some(round) = self.watch.due(self.clock.now()) {
            let copies = round.run(&self.library);
            self.voice.report(self.watch.take_copies(copies, self.clock.now()));
            self.voice.note_health(self.watch.health());
        }
        if let Some(round) = self.watch.due_backups(self.clock.now()) {
            let library = self.library.clone();
            let sender = self.sender.clone();
            std::thread::spawn(move || drop(sender.send(Message::BackedUp(round.run(&library)))));
        }
    }

    /// Gives the command's exit code, if that is what ended it.
    fn run(&mut self) -> Option<i32> {
        loop {
            self.do_what_is_due();
            let wait = self.watch.next_in(self.clock.now()).unwrap_or(Duration::MAX);
            if wait > Duration::from_secs(5) {
                platform::give_back_freed_memory();
            }
            match self.messages.recv_timeout(wait) {
                Ok(Message::CommandEnded(code)) => return Some(code),
                Ok(Message::Stop) => return None,
                Ok(message) => self.take(message),
                Err(_) => {}
            }
        }
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Levels(News::Changed(touched)) => self.rescan(touched),
            Message::Levels(News::Polling(why)) => self.voice.warn(&why),
            Message::Levels(News::Lost) => {
                let folder = self.library.root.levels.display();
                self.lose_sight(&format!(
                    "{folder} is gone or was replaced. Watching goes on in the folder that has its name."
                ));
            }
            Message::Rings(rings) => {
                self.watch.note_saves(rings.iter().flat_map(|ring| self.library.levels_of_ring(ring)))
            }
            Message::BackedUp(done) => {
                self.voice.report(self.watch.take_backups(done, self.clock.now()));
            }
            Message::CommandEnded(_) | Message::Stop => {}
        }
    }

    fn lose_sight(&mut self, why: &str) {
        self.voice.warn(why);
        self.watch.lose_sight();
        self.has_lost_sight = true;
    }

    fn rescan(&mut self, touched: BTreeSet<PathBuf>) {
        let library = match Library::scan(&self.library.root, self.clock) {
            Ok(library) => Arc::new(library),
            Err(error) => return self.lose_sight(&error.to_string()),
        };
        let Saves { changed, edited, warnings } = Saves::between(&self.library, &library);
        for (_, warning) in warnings {
            self.voice.warn(&warning.message());
        }
        self.watch.take_scan(&library, changed);
        let touched = library.levels_touched_by(touched.iter().chain(&edited));
        self.watch.note_saves(touched.clone());
        self.watch.note_changes(touched, self.clock.now());
        if std::mem::take(&mut self.has_lost_sight) {
            self.watch.back_up_all(&library, self.clock.now());
        }
        self.library = library;
    }

    /// Says whether every last copy was taken.
    fn finish(&mut self, code: &mut Option<i32>) -> bool {
        // What a command has just written, a song too, is reported only once its folder has been quiet.
        let heard_all = Instant::now() + if code.is_some() { watcher::QUIET * 2 } else { Duration::ZERO };
        loop {
            let wait = if self.watch.is_backing_up() {
                Duration::MAX
            } else {
                heard_all.saturating_duration_since(Instant::now())
            };
            match self.messages.recv_timeout(wait) {
                Ok(Message::CommandEnded(late)) => *code = Some(late),
                Ok(message) => self.take(message),
                Err(_) => break,
            }
        }
        let copies = self.watch.last().map(|round| round.run(&self.library)).unwrap_or_default();
        let mut is_complete = self.voice.report(self.watch.take_copies(copies, self.clock.now()));
        if let Some(round) = self.watch.last_backups() {
            let done = round.run_last(&self.library);
            is_complete &= self.voice.report(self.watch.take_backups(done, self.clock.now()));
        }
        is_complete
    }
}
