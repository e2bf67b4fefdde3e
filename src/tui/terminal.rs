//! Taking the terminal over, reading from it, and giving it back whatever happens.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use crossterm::event::{self, Event};
use crossterm::{cursor, execute, terminal};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::app::App;
use super::message::Msg;
use super::typing::{self, Typing};
use super::view;
use crate::base::platform;

pub struct Screen {
    /// Never dropped: ratatui would then print to a terminal that may be gone, and printing panics.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    resume: Sender<()>,
}

impl Screen {
    pub fn open(messages: Sender<Msg>) -> io::Result<Self> {
        const PANICKED: i32 = 101;
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // A job's panic ends the program too. A change that it cuts off is settled like any crash.
            std::process::exit(PANICKED);
        }));
        let (resume, resumed) = mpsc::channel();
        let screen = Self { terminal: ManuallyDrop::new(blank_terminal()?), resume };
        take_over()?;
        std::thread::spawn(move || {
            let mut typing = Typing::default();
            while let Ok(mut events) = read_burst() {
                if platform::REPORTS_RAW_KEYS {
                    events = typing.as_meant(events);
                }
                if messages.send(Msg::Input(events)).is_err() || resumed.recv().is_err() {
                    return;
                }
            }
            drop(messages.send(Msg::Terminate));
        });
        Ok(screen)
    }

    pub fn draw(&mut self, app: &App) -> io::Result<()> {
        self.terminal.draw(|frame| view::draw(frame, app)).map(drop)
    }

    /// Gives the terminal to another program for the while.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        let result = work();
        take_over()?;
        // A new one has no memory of what is on screen, and so draws everything.
        *self.terminal = blank_terminal()?;
        Ok(result)
    }

    /// The reader waits for this after each burst, so that it never takes another program's keys.
    pub fn read_on(&self) {
        // A reader that has ended has asked the browser to end too.
        let _ = self.resume.send(());
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn blank_terminal() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))
}

/// Waits for one event, and adds those that came with it.
fn read_burst() -> io::Result<Vec<Event>> {
    /// A console hands a paste over in pieces, with less than this between them.
    const GAP: Duration = Duration::from_millis(20);
    let mut events = vec![event::read()?];
    while events.len() < 256 && event::poll(Duration::ZERO)? {
        events.push(event::read()?);
    }
    if platform::REPORTS_RAW_KEYS && typing::pasted_text(&events).is_some() {
        while event::poll(GAP)? {
            events.push(event::read()?);
        }
    }
    Ok(events)
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(
        io::stdout(),
        terminal::EnterAlternateScreen,
        terminal::Clear(terminal::ClearType::All),
        event::EnableMouseCapture
    )?;
    // The old Windows console has no such mode.
    let _ = execute!(io::stdout(), event::EnableBracketedPaste);
    Ok(())
}

/// Tries every step: after a hang-up they all fail, and there is nobody to tell.
fn give_back() {
    let _ = execute!(io::stdout(), event::DisableBracketedPaste);
    let _ = execute!(io::stdout(), event::DisableMouseCapture, terminal::LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}
