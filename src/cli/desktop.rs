//! Being started as most level makers do it: by a double click, or by dropping something on the program.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use crossterm::{event, terminal};

use crate::base::{platform, text};
use crate::codec::archive::Form;

/// A window that closes when the program ends, and would take an error with it.
#[derive(Clone, Copy)]
pub struct OwnWindow {
    /// `None`: for as long as it takes.
    patience: Option<Duration>,
}

impl OwnWindow {
    pub fn find(has_command: bool) -> Option<Self> {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() || !platform::owns_its_window() {
            return None;
        }
        // A command may be a scheduled one, which nobody watches and whose next run waits for this one.
        Some(Self { patience: if has_command { Some(Duration::from_secs(60)) } else { None } })
    }

    pub fn keep_open_on_panic(self) {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            self.keep_open();
        }));
    }

    /// A window that cannot be used any more has been closed, which is what this waits for.
    pub fn keep_open(self) {
        let _ = self.wait_for_a_key();
        let _ = terminal::disable_raw_mode();
    }

    fn wait_for_a_key(self) -> io::Result<()> {
        use io::Write;
        writeln!(io::stderr(), "\nPress any key to close this window.")?;
        terminal::enable_raw_mode()?;
        // What was typed before the message is no answer to it.
        while event::poll(Duration::ZERO)? {
            event::read()?;
        }
        let start = Instant::now();
        while self.patience.is_none_or(|patience| start.elapsed() < patience) {
            if event::poll(Duration::from_secs(1))? && event::read()?.is_key_press() {
                break;
            }
        }
        Ok(())
    }
}

pub fn is_archive(path: &Path) -> bool {
    path.is_file() && Form::by_name(&text::file_name(path)).is_some_and(|form| !form.is_for_maps())
}
