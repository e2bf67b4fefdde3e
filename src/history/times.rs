//! Times in snapshots' names.

use std::path::Path;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use crate::base::clock::{self, Clock, Time};

pub const PATTERN: &str = "%Y-%m-%d_%H-%M-%S";
/// File systems round times to as much as two seconds.
pub const SLACK: i64 = 3;
/// Two snapshots cannot have one name, so in a burst the names run ahead of the clock. This is under the hour that
/// summer time adds.
pub const LONGEST_LEAD: TimeDelta = TimeDelta::minutes(50);

/// Further ahead than two computers' clocks differ while both are right.
pub fn horizon(clock: Clock) -> Time {
    clock.now() + TimeDelta::minutes(10)
}

pub fn is_future(time: Time, clock: Clock) -> bool {
    time > horizon(clock)
}

/// Exactly `2026-12-25_10-53-24`.
pub fn parse_exact(text: &str) -> Option<NaiveDateTime> {
    NaiveDateTime::parse_from_str(text, PATTERN).ok().filter(|time| time.format(PATTERN).to_string() == text)
}

/// The first date in a name, with the time that follows it if one does, and the words beside that.
pub fn parse_loose(name: &str) -> Option<(NaiveDateTime, String)> {
    name.char_indices().find_map(|(at, _)| {
        let text = name.get(at..at + 10).filter(|text| text.bytes().filter(u8::is_ascii_digit).count() == 8)?;
        let date = NaiveDate::parse_from_str(text, "%Y-%m-%d").ok()?;
        let rest = &name[at + 10..];
        let time = [(9, "%H:%M:%S"), (6, "%H:%M")].into_iter().find_map(|(length, pattern)| {
            let text = rest.get(..length)?.strip_prefix(['_', ' ', 'T'])?.replace(['-', '.'], ":");
            Some((NaiveTime::parse_from_str(&text, pattern).ok()?, &rest[length..]))
        });
        let (time, rest) = time.unwrap_or((NaiveTime::MIN, rest));
        let words = format!("{} {}", name[..at].trim_end_matches(['_', ' ']), rest.trim_start_matches(['_', ' ']));
        Some((date.and_time(time), words.trim().to_owned()))
    })
}

/// When each snapshot was taken, given the time in its name and a file whose own time may correct that.
pub fn resolve(named: &[(NaiveDateTime, &Path)], clock: Clock) -> Vec<Time> {
    let modified = |path: &Path| Some(clock::from_system(path.metadata().ok()?.modified().ok()?));
    let own_times: Vec<_> = named.iter().map(|(_, path)| modified(path)).collect();
    let is_near = |a: Time, b: Time| (a - b).num_seconds().abs() <= SLACK;
    let resolve_one = |(wall, own): (&NaiveDateTime, &Option<Time>)| {
        let as_local = clock.moment_of(*wall);
        if let Some(own) = *own
            && own < as_local + TimeDelta::seconds(1)
            && as_local - own <= LONGEST_LEAD
        {
            return own;
        }
        let Some(own) = own.filter(|own| !is_near(*own, as_local)) else { return as_local };
        if is_near(own, wall.and_utc()) {
            return wall.and_utc();
        }
        // Copying a folder gives all its files one time, which can be a zone away from a name by chance.
        let was_copied = named.iter().zip(&own_times).any(|((other, _), time)| {
            time.is_some_and(|time| is_near(time, own)) && (*other - *wall).num_seconds().abs() > 2 * SLACK
        });
        let half_hours = ((own - as_local).num_seconds() as f64 / 1800.0).round() as i64;
        let shifted = as_local + TimeDelta::minutes(30 * half_hours.clamp(-28, 28));
        if is_near(own, shifted) && !was_copied { shifted } else { as_local }
    };
    named.iter().map(|(wall, _)| wall).zip(&own_times).map(resolve_one).collect()
}
