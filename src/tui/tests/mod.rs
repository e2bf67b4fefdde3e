//! Journeys of keys on a test backend, over real files. Jobs run at once, on the test's own thread.

mod browsing;
mod changing;
mod combining;
mod editing;
mod projects;
mod publishing;
mod roots;
mod screens;
mod sharing;
mod timeline;
mod typing;
mod viewing;
mod watching;

use std::cell::RefCell;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;

use super::app::App;
use super::message::Msg;
use super::{Options, view};
use crate::base::clock::Clock;
use crate::base::text;
use crate::library::Root;
use crate::testing::files::Files;

pub struct Journey {
    pub files: Files,
    pub app: App,
    pub size: (u16, u16),
}

impl Journey {
    pub fn over(files: Files) -> Self {
        let options = Options {
            colors: true,
            graphics: super::Graphics::TrueColor,
            dry_run: false,
            autosave: true,
            interval: crate::session::watch::USUAL_INTERVAL,
            offers_service: false,
        };
        let app = App::new(Ok(Root::at(&files.root).unwrap()), options, Clock::stopped_at("2026-12-25T12:00:00Z"));
        let mut journey = Self { files, app, size: (80, 24) };
        journey.settle();
        journey
    }

    pub fn samples() -> Self {
        Self::over(Files::copy_of("levels_sample"))
    }

    pub fn settle(&mut self) -> &mut Self {
        self.app.update(Msg::Tick);
        while !self.app.jobs.is_empty() {
            self.run_one_job();
        }
        self.buffer();
        self
    }

    pub fn run_one_job(&mut self) {
        let answers = RefCell::new(Vec::new());
        (self.app.jobs.remove(0).work)(&|message| answers.borrow_mut().push(message));
        answers.into_inner().into_iter().chain([Msg::Tick]).for_each(|message| self.app.update(message));
        // They are those of whoever runs the tests.
        self.app.known_roots.clear();
    }

    /// Moves the clock on to this many seconds after the start.
    pub fn at_second(&mut self, second: u32) -> &mut Self {
        self.app.clock = Clock::stopped_at(&format!("2026-12-25T12:{:02}:{:02}Z", second / 60, second % 60));
        self.settle()
    }

    /// As after `kill -9`: nothing is put away, and a new browser starts.
    pub fn restart(&mut self) -> &mut Self {
        self.app = App::new(self.app.root.clone(), self.app.options, self.app.clock);
        self.settle()
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        self.app.update(Msg::Input(vec![event]));
        self.settle()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        for event in events(keys) {
            self.send(event);
        }
        self
    }

    pub fn buffer(&self) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        terminal.draw(|frame| view::draw(frame, &self.app)).unwrap().buffer.clone()
    }

    pub fn screen(&self) -> String {
        let buffer = self.buffer();
        let row = |cells: &[ratatui::buffer::Cell]| {
            let (mut row, mut column) = (String::new(), 0);
            while let Some(cell) = cells.get(column) {
                row += cell.symbol();
                column += text::width(cell.symbol()).max(1);
            }
            format!("{}\n", row.trim_end())
        };
        buffer.content.chunks(self.size.0.into()).map(row).collect()
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        assert!(self.screen().contains(text), "no {text:?} on:\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn hides(&mut self, text: &str) -> &mut Self {
        assert!(!self.screen().contains(text), "{text:?} is on:\n{}", self.screen());
        self
    }
}

/// `\n` is Enter, `⎋` Esc, `⌫` Backspace, `②` F2, and `^` holds Ctrl for the next letter.
pub fn events(keys: &str) -> Vec<Event> {
    let mut keys = keys.chars();
    let next = || {
        let code = match keys.next()? {
            '^' => return Some(KeyEvent::new(KeyCode::Char(keys.next()?), KeyModifiers::CONTROL)),
            '\n' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '⎋' => KeyCode::Esc,
            '⌫' => KeyCode::Backspace,
            '↓' => KeyCode::Down,
            '↑' => KeyCode::Up,
            '←' => KeyCode::Left,
            '→' => KeyCode::Right,
            '②' => KeyCode::F(2),
            '③' => KeyCode::F(3),
            letter => KeyCode::Char(letter),
        };
        Some(code.into())
    };
    std::iter::from_fn(next).map(Event::Key).collect()
}
