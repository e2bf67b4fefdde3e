//! Running commands in turn, and the table of results.

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

pub const ROUNDS: usize = 7;

pub const FRAME: Duration = Duration::from_millis(16);

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Makes `folder` an empty one.
pub fn clear(folder: &Path) {
    if folder.exists() {
        std::fs::remove_dir_all(folder).unwrap();
    }
    std::fs::create_dir_all(folder).unwrap();
}

pub fn command(folder: &Path, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder).stdout(Stdio::null());
    command
}

pub fn shell(folder: &Path, line: &str) -> Command {
    let mut shell = command(folder, "sh -c");
    shell.arg(line);
    shell
}

pub fn run(mut command: Command) {
    assert!(command.status().unwrap_or_else(|error| panic!("{command:?}: {error}")).success(), "{command:?}");
}

/// Of its files.
pub fn bytes_in(folder: &Path) -> usize {
    fs_extra::dir::get_size(folder).unwrap() as usize
}

pub fn levelkeep(root: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_levelkeep"));
    // These roots do not belong among those that the user has opened.
    command.env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.arg("-C").arg(root).args(arguments.split_whitespace()).stdout(Stdio::null());
    command
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// Each command's median time. They take turns, so that a busy moment hits them alike.
pub fn race<const N: usize>(mut commands: [Command; N], reset: impl Fn()) -> [Duration; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        reset();
        for (command, times) in commands.iter_mut().zip(&mut times) {
            let start = Instant::now();
            assert!(command.status().unwrap_or_else(|error| panic!("{command:?}: {error}")).success(), "{command:?}");
            times.push(start.elapsed());
        }
    }
    times.map(median)
}

/// In bytes.
pub fn peak_memory(command: Command) -> usize {
    let output = Command::new("time").args(["-f", "%M"]).arg(command.get_program()).args(command.get_args()).output();
    let output = output.expect("GNU time is installed");
    assert!(output.status.success(), "{command:?}");
    str::from_utf8(&output.stderr).unwrap().lines().last().unwrap().parse::<usize>().unwrap() * 1024
}

pub struct Report {
    misses: usize,
}

impl Report {
    pub fn new() -> Self {
        println!("| what | levelkeep | peer | ratio | target |\n|---|---|---|---|---|");
        Self { misses: 0 }
    }

    fn row(&mut self, what: &str, peer: &str, [ours, peers]: [f64; 2], unit: &str, most: f64) {
        let (ratio, digits) = (ours / peers, if peers < 1.0 { 3 } else { 1 });
        self.misses += usize::from(ratio > most);
        let verdict = if ratio > most { ", MISSED" } else { "" };
        println!(
            "| {what} | {ours:.digits$} {unit} | {peer}: {peers:.digits$} {unit} | {ratio:.3} | at most {}{verdict} |",
            (most * 1e3).round() / 1e3
        );
    }

    pub fn time(&mut self, what: &str, ours: Duration, peer: &str, peers: Duration, most: f64) {
        self.row(what, peer, [ours, peers].map(|time| time.as_secs_f64() * 1e3), "ms", most);
    }

    pub fn memory(&mut self, what: &str, ours: usize, peer: &str, peers: usize, most: f64) {
        self.row(what, peer, [ours, peers].map(|bytes| bytes as f64 / 1e6), "MB", most);
    }

    pub fn finish(self) -> ExitCode {
        if self.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
