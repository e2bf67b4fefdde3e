//! A command's two output streams, its question and its progress bar.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, Once, mpsc};
use std::time::Duration;

use anstream::AutoStream;
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::Serialize;

use super::args::Globals;
use crate::base::error::{IoContext, Result};
use crate::base::line::{Line, Tone};
use crate::base::{platform, text};
use crate::codec::json;
use crate::disk::Progress;

#[derive(Clone, Copy)]
pub struct Console {
    pub json: bool,
    pub is_verbose: bool,
    pub is_quiet: bool,
    color: ColorChoice,
}

/// How a command in a hint begins.
const HINT: &str = ": levelkeep ";

/// The same with `-C`, once this run is known to be for a root that the next would not find by itself.
static HINT_WITH_ROOT: std::sync::OnceLock<String> = std::sync::OnceLock::new();

impl Console {
    pub fn new(globals: &Globals) -> Self {
        Self { json: globals.json, is_verbose: globals.verbose, is_quiet: globals.quiet, color: globals.color }
    }

    pub fn point_hints_at(self, root: &std::path::Path) {
        HINT_WITH_ROOT.get_or_init(|| format!("{HINT}-C {} ", text::shell_word(&root.to_string_lossy())));
    }

    pub fn colors_on(self, stream: &impl IsTerminal) -> bool {
        let is_set =
            |name, test: fn(&std::ffi::OsStr) -> bool| std::env::var_os(name).is_some_and(|value| test(&value));
        match self.color {
            ColorChoice::Auto => {
                stream.is_terminal()
                    && !is_set("NO_COLOR", |value| !value.is_empty())
                    && !is_set("TERM", |value| value == "dumb")
            }
            choice => choice == ColorChoice::Always,
        }
    }

    /// Text for standard output.
    pub fn page(self) -> Page {
        Page { text: String::new(), colors: self.colors_on(&io::stdout()) }
    }

    /// A reader that has gone away, such as `head`, is no failure.
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        // It switches a Windows console to escape codes, and is no more than the stream elsewhere.
        let mut out = AutoStream::always(io::stdout().lock());
        match out.write_all(bytes).and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.doing("write to", "standard output".as_ref()),
        }
    }

    pub fn print_json(self, value: &impl Serialize) -> Result<()> {
        let bytes =
            if io::stdout().is_terminal() { serde_json::to_vec_pretty(value) } else { serde_json::to_vec(value) };
        let mut bytes = bytes.expect("output is plain data");
        bytes.push(b'\n');
        self.write(&json::defused(&bytes))
    }

    /// To standard output, unless that is kept for JSON.
    pub fn print(self, lines: &[Line]) -> Result<()> {
        if self.json {
            self.tell(lines);
            return Ok(());
        }
        let mut page = self.page();
        page.lines(lines);
        self.write(page.text.as_bytes())
    }

    /// The result in whichever form was asked for.
    pub fn answer(self, value: &impl Serialize, lines: impl FnOnce() -> Vec<Line>) -> Result<()> {
        if self.json { self.print_json(value) } else { self.print(&lines()) }
    }

    /// Like [`Console::answer`], for a verdict: `--quiet` leaves only its problems.
    pub fn report(self, value: &impl Serialize, lines: impl FnOnce() -> Vec<Line>) -> Result<()> {
        let is_wanted = |line: &Line| !self.is_quiet || matches!(line.tone, Tone::Bad | Tone::Warning);
        self.answer(value, || lines().into_iter().filter(is_wanted).collect())
    }

    /// To standard error. If that fails, there is nowhere left to say so.
    pub fn tell(self, lines: &[Line]) {
        let mut page = Page { text: String::new(), colors: self.colors_on(&io::stderr()) };
        page.lines(lines);
        let _ = AutoStream::always(io::stderr().lock()).write_all(page.text.as_bytes());
    }

    pub fn can_ask(self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    pub fn ask(self, question: &str) -> Result<bool> {
        let mut answer = String::new();
        let asked =
            write!(io::stderr(), "{} [y/N] ", text::inert(question)).and_then(|()| io::stdin().read_line(&mut answer));
        asked.doing("read", "the answer".as_ref())?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    /// Runs `work` with a bar that appears only if it takes a while. Ctrl-C cancels it cleanly.
    pub fn with_progress<T>(self, title: &str, work: impl FnOnce(&Progress) -> T) -> T {
        let progress = Arc::new(Progress::default());
        cancel_on_signal(Some(progress.clone()));
        let (finished, waiting) = mpsc::channel::<()>();
        let result = std::thread::scope(|scope| {
            if io::stderr().is_terminal() {
                let progress = &progress;
                scope.spawn(move || show_bar(title, progress, &waiting));
            }
            let result = work(&progress);
            drop(finished);
            result
        });
        cancel_on_signal(None);
        result
    }
}

fn show_bar(title: &str, progress: &Progress, waiting: &mpsc::Receiver<()>) {
    const STEPS: u64 = 1000;
    let goes_on = |millis| waiting.recv_timeout(Duration::from_millis(millis)) == Err(mpsc::RecvTimeoutError::Timeout);
    if !goes_on(250) {
        return;
    }
    let style = ProgressStyle::with_template("{prefix} {bar:30} {percent:>3}% {wide_msg}").expect("a valid template");
    let bar = ProgressBar::new(STEPS).with_style(style).with_prefix(title.to_owned());
    loop {
        bar.set_position((progress.fraction() * STEPS as f64) as u64);
        bar.set_message(text::inert(&progress.subject()).into_owned());
        if !goes_on(80) {
            return bar.finish_and_clear();
        }
    }
}

/// With no work to cancel, or at the second signal, the process ends; every change is crash-safe.
fn cancel_on_signal(work: Option<Arc<Progress>>) {
    const INTERRUPTED: i32 = 130;
    static WORK: Mutex<Option<Arc<Progress>>> = Mutex::new(None);
    static LISTEN: Once = Once::new();
    if let Ok(mut current) = WORK.lock() {
        *current = work;
    }
    LISTEN.call_once(|| {
        // Without a handler, a signal still ends the process.
        let _ = platform::on_termination(|| match WORK.lock().ok().and_then(|mut work| work.take()) {
            Some(progress) => progress.cancel(),
            None => std::process::exit(INTERRUPTED),
        });
    });
}

/// A command that ends its line can be pasted with no full stop in the way.
fn parted_after_commands(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some(start) = text.find(HINT) {
        let mut quote = None;
        let mut is_escaped = false;
        let is_the_end = |&(at, letter): &(usize, char)| {
            match (letter, quote) {
                _ if std::mem::take(&mut is_escaped) => {}
                ('\\', None) => is_escaped = true,
                ('\'' | '"', None) => quote = Some(letter),
                _ if quote == Some(letter) => quote = None,
                _ => {}
            }
            quote.is_none()
                && letter == '.'
                && !text[..start + at].ends_with([' ', '.'])
                && matches!(text.as_bytes().get(start + at + 1), None | Some(b' '))
        };
        let Some((at, _)) = text[start..].char_indices().find(is_the_end) else { break };
        parts.push(&text[..start + at]);
        text = text[start + at + 1..].trim_start();
    }
    if !text.is_empty() {
        parts.push(text);
    }
    parts
}

/// Output being put together. Whatever goes in is made inert.
///
/// Its six colours are spelled out: crossterm's own obey `NO_COLOR` even under `--color always`.
pub struct Page {
    pub text: String,
    colors: bool,
}

impl Page {
    pub fn push(&mut self, tone: Tone, text: &str) {
        let code = match tone {
            _ if !self.colors || text.is_empty() => None,
            Tone::Plain => None,
            Tone::Strong => Some("1"),
            Tone::Faint => Some("2"),
            Tone::Accent => Some("36"),
            Tone::Good => Some("32"),
            Tone::Warning => Some("33"),
            Tone::Bad => Some("31"),
        };
        match code {
            Some(code) => self.text.extend(["\x1b[", code, "m", &text::inert(text), "\x1b[0m"]),
            None => self.text.push_str(&text::inert(text)),
        }
    }

    pub fn lines(&mut self, lines: &[Line]) {
        for line in lines {
            self.push(line.tone, &line.lead);
            for (at, part) in parted_after_commands(&line.text).into_iter().enumerate() {
                if at > 0 {
                    self.text.push_str("\n    ");
                }
                self.push(line.text_tone(), &part.replace(HINT, HINT_WITH_ROOT.get().map_or(HINT, String::as_str)));
            }
            self.text.push('\n');
        }
    }

    /// Columns as wide as their widest cell. The last is never cut, so that it can be copied.
    pub fn table<const N: usize>(&mut self, heads: [&str; N], rows: &[[(Tone, String); N]]) {
        const WIDEST: usize = 48;
        let widest = |column: usize| rows.iter().map(|row| text::width(&row[column].1)).max().unwrap_or(0);
        let widths: [usize; N] = std::array::from_fn(|column| widest(column).min(WIDEST).max(heads[column].len()));
        let written = |rows: &[[(Tone, String); N]]| {
            let mut page = Self { text: String::new(), colors: self.colors };
            for row in rows.iter() {
                page.row(row, &widths);
            }
            page.text
        };
        let parts: Vec<_> = rows.par_chunks(512).map(written).collect();
        self.row(&heads.map(|head| (Tone::Faint, head.to_owned())), &widths);
        self.text.extend(parts);
    }

    fn row(&mut self, cells: &[(Tone, String)], widths: &[usize]) {
        for (column, (tone, cell)) in cells.iter().enumerate() {
            match widths[column].checked_sub(text::width(cell)) {
                _ if column + 1 == cells.len() => self.push(*tone, cell),
                Some(room) if !cell.contains(text::is_active) => {
                    self.push(*tone, cell);
                    self.text.extend(std::iter::repeat_n(' ', room + 2));
                }
                _ => {
                    self.push(*tone, &text::fit(cell, widths[column]));
                    self.text.push_str("  ");
                }
            }
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }
}
