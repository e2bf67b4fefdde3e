//! Versions and their sittings, in words.

use chrono::Datelike;

use crate::base::clock::{Clock, Time};
use crate::base::text;
use crate::history::Snapshot;
use crate::level::{Holds, Kind};
use crate::query::sittings::Sitting;

/// What a version's count is of.
pub fn noun(kind: &Kind) -> &'static str {
    if kind.layout.autosave_holds() == Holds::TextFiles { "text file" } else { "object" }
}

/// "Today", "Tuesday", "Tue 8 Dec", "Mon 8 Dec 2025".
pub fn day(time: Time, clock: Clock) -> String {
    let [then, now] = [time, clock.now()].map(|time| clock.local(time).date_naive());
    match (now - then).num_days() {
        0 => "Today".into(),
        1 => "Yesterday".into(),
        2..=6 => then.format("%A").to_string(),
        _ if then.year() == now.year() => then.format("%a %-d %b").to_string(),
        _ => then.format("%a %-d %b %Y").to_string(),
    }
}

/// "Tuesday 19:04 to 22:31".
pub fn span(sitting: &Sitting, clock: Clock) -> String {
    let [start, end] = [sitting.start, sitting.end].map(|time| clock.local(time).format("%H:%M").to_string());
    let first_day = day(sitting.start, clock);
    if (sitting.end - sitting.start).num_hours() >= 12 && day(sitting.end, clock) != first_day {
        format!("{first_day} {start} to {} {end}", day(sitting.end, clock))
    } else if start == end {
        format!("{first_day} {start}")
    } else {
        format!("{first_day} {start} to {end}")
    }
}

/// "+412 objects". Empty for no change.
pub fn growth(growth: Option<i64>, noun: &str) -> String {
    match growth {
        None | Some(0) => String::new(),
        Some(amount) => {
            format!("{}{}", if amount > 0 { '+' } else { '-' }, text::count(amount.unsigned_abs() as usize, noun))
        }
    }
}

/// "Tuesday 19:04 to 22:31, 143 saves, +412 objects".
pub fn sitting(sitting: &Sitting, noun: &str, clock: Clock) -> String {
    let mut parts = vec![span(sitting, clock), text::count(sitting.saves.len(), "save"), growth(sitting.growth, noun)];
    parts.retain(|part| !part.is_empty());
    parts.join(", ")
}

/// "1,204 objects", or the size of one whose objects cannot be counted.
pub fn holding(version: &Snapshot, noun: &str) -> String {
    version.count().map_or_else(|| text::size(version.size()), |count| text::count(count, noun))
}
