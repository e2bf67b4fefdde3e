//! The real browser in a pseudo-terminal: how soon it shows levels, and how soon a key.

use std::path::Path;
use std::time::Duration;

use crate::levels;
use crate::measure::{FRAME, Report, levelkeep, median, timed};
use crate::terminal::Terminal;

/// The median time from each of these keys to the screen that shows it.
fn typing(terminal: &mut Terminal, prompt: &str, text: &str) -> Duration {
    let letter = |(at, letter): (usize, char)| {
        let typed = format!("{prompt}{}", &text[..=at]);
        timed(|| _ = terminal.press(&letter.to_string()).wait_for(&typed))
    };
    median(text.char_indices().map(letter).collect())
}

pub fn browser(folder: &Path, report: &mut Report) {
    let roots = [10, 10_000].map(|count| (folder.join(count.to_string()), count));
    roots.iter().for_each(|(root, count)| levels::many(root, *count));
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..21 {
        for ((root, _), times) in roots.iter().zip(&mut times) {
            let mut terminal = None;
            times.push(timed(|| _ = terminal.insert(Terminal::open(&levelkeep(root, ""))).wait_for(" json ")));
        }
    }
    let [few, many] = times.map(median);
    report.time("the first frame with rows, 10,000 levels", many, "10 levels", few, 1.2);

    let mut terminal = Terminal::open(&levelkeep(&roots[1].0, ""));
    terminal.wait_for("10,000 levels").press("/").wait_for("Enter keep");
    let key = typing(&mut terminal, "· /", "neondrift12");
    report.time("a key in the filter, while they are checked", key, "a frame at 60 Hz", FRAME, 1.0);

    terminal.press("\x15\r").wait_for("1 of 10,000");
    let step = |row: usize| timed(|| _ = terminal.press("j").wait_for(&format!(" {row} of 10,000")));
    let mut slowest = median((2..13).map(step).collect());
    for (key, shown) in [("s", "by modified"), ("s", "by size"), ("?", "Get it back")] {
        slowest = slowest.max(timed(|| _ = terminal.press(key).wait_for(shown)));
    }
    report.time("the slowest of moving, sorting and `?`, meanwhile", slowest, "a frame at 60 Hz", FRAME, 1.0);
    drop(terminal);

    levels::only(folder, "level.json", &levels::large(20_000));
    let mut terminal = Terminal::open(&levelkeep(folder, ""));
    terminal.wait_for("20,000 objects").press("v").wait_for("other file").press("/").wait_for("Search:");
    let key = typing(&mut terminal, "Search: ", "19999,");
    report.time("a key in the raw data's search, 20,000 objects", key, "a frame at 60 Hz", FRAME, 1.0);
}
