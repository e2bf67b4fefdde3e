//! The browser: state, an `update` that takes a message, and views that only draw.
//! Whatever touches the disk is a job on another thread, which answers with a message.

mod app;
mod cursor;
mod dialog;
mod editor;
mod field;
mod graphics;
mod jobs;
mod keyboard;
mod keys;
mod listing;
mod message;
mod options;
mod preview;
mod scanning;
mod status;
mod terminal;
#[cfg(test)]
mod tests;
mod ticket;
mod typing;
mod update;
mod view;
mod watching;
mod workers;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use crate::base::clock::Clock;
use crate::base::error::{IoContext, Result};
use crate::base::platform;
use crate::library::{Library, NoRoot, Root, known_roots, watcher};
use app::App;
use message::Msg;
use terminal::Screen;
use ticket::Ticket;
use workers::Workers;

pub use graphics::Graphics;
pub use options::Options;

/// What there is to say once the terminal is given back.
pub struct Farewell {
    /// The demo's folder, if the user made one from the start screen.
    pub demo: Option<PathBuf>,
    /// The saves that got no copy, and why.
    pub warnings: Vec<String>,
}

/// Gives the root at a path, with its kinds installed.
type Open<'a> = &'a dyn Fn(&Path) -> Result<Root>;

pub fn run(
    root: std::result::Result<Root, NoRoot>,
    options: Options,
    to_import: Vec<PathBuf>,
    open: Open,
) -> Result<Farewell> {
    let mut app = App { to_import, ..App::new(root, options, Clock::default()) };
    resume(&mut app);
    browse(&mut app, open).doing("use", Path::new("the terminal"))?;
    Ok(Farewell { demo: app.demo, warnings: app.watching.parting_words })
}

fn resume(app: &mut App) {
    if let Ok(root) = &app.root {
        app.resume(known_roots::view_of(root));
    }
}

fn browse(app: &mut App, open: Open) -> std::io::Result<()> {
    /// Answers from jobs may come in floods; a key is always drawn at once.
    const FRAME: Duration = Duration::from_millis(30);
    /// An empty first frame is only worth drawing if the disk is slow.
    const FIRST_ROWS: Duration = Duration::from_millis(100);
    let (sender, messages) = mpsc::channel();
    let mut workers = Workers::new(sender.clone());
    workers.start(&mut app.jobs);
    let on_signal = sender.clone();
    platform::on_termination(move || drop(on_signal.send(Msg::Terminate)))?;
    let mut screen = Screen::open(sender.clone())?;
    let mut watched: Option<Watched> = None;
    let mut reader_waits = false;
    let mut drawn: Option<Instant> = None;
    let mut wait = if app.root.is_ok() { FIRST_ROWS } else { Duration::ZERO };
    loop {
        let mut has_input = false;
        let mut is_awaited = false;
        for message in messages.recv_timeout(wait).into_iter().chain(messages.try_iter().take(1000)) {
            has_input |= matches!(message, Msg::Input(_));
            is_awaited |= matches!(message, Msg::Preview(_, preview::Piece::Course(_))) && !app.dialogs.is_empty();
            app.update(message);
        }
        if let Some(outside_edit) = app.editing.outside_edit.take() {
            let ended = screen.lend(|| outside_edit.command().status())?;
            app.editor_has_ended(outside_edit, ended);
        }
        let until_frame = match drawn {
            Some(drawn) if !has_input && !is_awaited => FRAME.saturating_sub(drawn.elapsed()),
            _ => Duration::ZERO,
        };
        // A tick may sort every level again, so a flood of answers gets one for each frame.
        if until_frame.is_zero() || app.is_leaving {
            app.update(Msg::Tick);
        }
        workers.start(&mut app.jobs);
        if app.is_finished() {
            if let (Ok(root), false) = (&app.root, app.options.dry_run) {
                // Nothing is lost with it but a few keys.
                let _ = known_roots::remember_view(root, app.listing.view());
            }
            let Some(path) = app.next_root.take() else { return Ok(()) };
            watched = None;
            app.switch_to(open(&path));
            resume(app);
            workers.start(&mut app.jobs);
        }
        wait = until_frame;
        if wait.is_zero() {
            if screen.draw(app).is_err() {
                // The terminal is gone; what is under way still ends in order.
                app.update(Msg::Terminate);
            }
            drawn = Some(Instant::now());
            wait = if app.is_leaving { FRAME } else { app.next_tick() };
            app.after_drawing();
            workers.start(&mut app.jobs);
        }
        if let Some(library) = app.library()
            && watched.as_ref().is_none_or(|watched| watched.levels != library.root.levels)
        {
            watched = Some(Watched::start(&library, &sender));
        }
        reader_waits |= has_input;
        if reader_waits && !app.may_need_terminal() {
            reader_waits = false;
            screen.read_on();
        }
    }
}

/// The root whose changes are heard of, until this is dropped.
struct Watched {
    levels: PathBuf,
    _ticket: Ticket,
}

impl Watched {
    fn start(library: &Library, sender: &Sender<Msg>) -> Self {
        let ticket = Ticket::default();
        let (job, sender) = (ticket.handle(), sender.clone());
        let tell = move |message| !job.is_cancelled() && sender.send(message).is_ok();
        let tell_too = tell.clone();
        watcher::watch_rings(library.store.rings.clone(), move |rings| tell_too(Msg::Rings(rings)));
        watcher::watch(library.root.levels.clone(), move |news| tell(Msg::Watched(news)));
        Self { levels: library.root.levels.clone(), _ticket: ticket }
    }
}
