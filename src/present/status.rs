//! "Am I safe?", in a few lines.

use crate::base::clock::Clock;
use crate::base::line::{Line, Tone};
use crate::base::text;
use crate::level::Called;
use crate::query::status::{Elsewhere, Safety};

/// What a face tells its user to do about each shortfall.
pub struct WaysOut {
    pub watch: &'static str,
    pub back_up: &'static str,
    pub send: &'static str,
}

fn good(text: impl Into<String>) -> Line {
    Line::led(Tone::Good, "✓ ", text)
}

fn warning(text: impl Into<String>) -> Line {
    Line::led(Tone::Warning, "! ", text)
}

fn these(folders: &[Called]) -> String {
    format!("{} ({})", text::count(folders.len(), "level"), text::some_of(folders, 3))
}

pub fn lines(safety: &Safety, ways_out: &WaysOut, clock: Clock) -> Vec<Line> {
    let Safety { unprotected, behind, without_backup, space, .. } = safety;
    let WaysOut { watch, back_up, .. } = ways_out;
    let mut lines = vec![match (safety.is_watched, safety.starts_at_login) {
        (true, true) => good("A watcher keeps every save, and starts at login."),
        (true, false) => warning(format!("A watcher keeps every save for now, but none starts at login. {watch}")),
        (false, true) => {
            Line::led(Tone::Bad, "✗ ", format!("The watcher that should start at login is not running. {watch}"))
        }
        (false, false) => warning(format!("No watcher is running, so saves are not being kept. {watch}")),
    }];
    if !unprotected.is_empty() {
        lines.push(Line::led(Tone::Bad, "✗ ", format!("No good copy of {}.", these(unprotected))));
    }
    if !behind.is_empty() {
        lines.push(warning(format!("Changed or damaged since the last good copy: {}.", these(behind))));
    }
    if !without_backup.is_empty() {
        lines.push(warning(format!("No backup holds the songs and pictures of {}.", these(without_backup))));
    }
    if lines.len() > 1 {
        lines.push(Line::led(Tone::Plain, "  ", *back_up));
    } else if safety.levels > 0 {
        lines.push(good(format!("The last save of every level is kept ({}).", text::count(safety.levels, "level"))));
    }
    lines.push(elsewhere(safety.elsewhere.as_ref(), ways_out.send, clock));
    let [total, versions, budget, backups] =
        [space.total, space.versions, space.versions_budget, space.backups].map(text::size);
    lines.push(Line::led(
        Tone::Faint,
        "· ",
        format!("History takes {total}: versions {versions} of {budget}, backups {backups}."),
    ));
    lines
}

fn elsewhere(elsewhere: Option<&Elsewhere>, way_out: &str, clock: Clock) -> Line {
    const OLD_IN_DAYS: i64 = 7;
    let Some(Elsewhere { folder, newest, lacks, is_on_same_disk }) = elsewhere else {
        return warning(format!("Nothing is on another disk. {way_out}"));
    };
    let folder = text::short_path(folder);
    let Some(newest) = newest else {
        return match lacks {
            Some(_) => warning(format!("Nothing is on another disk: {folder} has no copy yet. {way_out}")),
            None => warning(format!("{folder} is not there, and no copy on it is on record. Plug it in.")),
        };
    };
    let age = clock.age(*newest);
    if *is_on_same_disk {
        return warning(format!(
            "The newest copy in {folder} is from {age}, but on the levels' own disk, not another disk."
        ));
    }
    let copy = format!("The newest copy on another disk is from {age}, in {folder}");
    match lacks {
        Some(lacks) if !lacks.is_empty() => warning(format!("{copy}. It lacks {}.", these(lacks))),
        None => warning(format!("{copy}, which is not plugged in.")),
        Some(_) if (clock.now() - *newest).num_days() >= OLD_IN_DAYS => warning(format!("{copy}.")),
        Some(_) => good(format!("{copy}.")),
    }
}
