//! A time as a user types it, in place of a snapshot's id.

use chrono::{DateTime, Datelike, Days, NaiveDate, NaiveTime, TimeDelta, Weekday};

use crate::base::clock::{Clock, Time};

/// The last moment that the words cover: of a day its end, and of `12:07` the end of that minute.
pub fn parse(words: &str, clock: Clock) -> Option<Time> {
    if let Ok(exact) = DateTime::parse_from_rfc3339(words.trim()) {
        return Some(end_of(exact.to_utc(), TimeDelta::seconds(1)));
    }
    let words = words.trim().to_lowercase();
    if words == "latest" {
        return Some(super::times::horizon(clock));
    }
    if let Some(span) = words.strip_suffix(" ago") {
        return clock.now().checked_sub_signed(length(span)?);
    }
    let today = clock.local(clock.now()).date_naive();
    let (day, time) = match words.rsplit_once([' ', 't']) {
        Some((day, time)) if time.contains(':') => (date(day.trim(), today)?, Some(time)),
        _ if words.contains(':') => (today, Some(words.as_str())),
        _ => (date(&words, today)?, None),
    };
    let (start, length) = match time {
        None => (NaiveTime::from_hms_opt(23, 59, 59)?, TimeDelta::seconds(1)),
        Some(time) if let Ok(second) = NaiveTime::parse_from_str(time, "%H:%M:%S") => (second, TimeDelta::seconds(1)),
        Some(time) => (NaiveTime::parse_from_str(time, "%H:%M").ok()?, TimeDelta::minutes(1)),
    };
    Some(end_of(clock.moment_of(day.and_time(start)), length))
}

fn end_of(start: Time, length: TimeDelta) -> Time {
    start + length - TimeDelta::nanoseconds(1)
}

fn date(words: &str, today: NaiveDate) -> Option<NaiveDate> {
    let days_back = match words {
        "today" => 0,
        "yesterday" => 1,
        // On a Tuesday, "tuesday" is a week ago.
        _ if let Ok(weekday) = words.parse::<Weekday>() => today.weekday().pred().days_since(weekday) + 1,
        _ => {
            return NaiveDate::parse_from_str(words, "%Y-%m-%d")
                .ok()
                .filter(|date| (1970..=9999).contains(&date.year()));
        }
    };
    today.checked_sub_days(Days::new(days_back.into()))
}

fn length(words: &str) -> Option<TimeDelta> {
    let (amount, unit) = words.split_once(' ')?;
    let amount = amount.parse::<u16>().ok()?.into();
    match unit.trim_end_matches('s') {
        "min" | "minute" => TimeDelta::try_minutes(amount),
        "hour" => TimeDelta::try_hours(amount),
        "day" => TimeDelta::try_days(amount),
        "week" => TimeDelta::try_weeks(amount),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_mean_the_end_of_what_they_cover_on_the_local_clock() {
        // A Tuesday.
        let clock = Clock::stopped_at("2026-01-13T09:30:00+02:00");
        for (words, moment) in [
            ("2026-01-10 12:07", "2026-01-10 12:07:59"),
            ("2026-01-10T12:07:03", "2026-01-10 12:07:03"),
            ("2026-01-10T12:07:03Z", "2026-01-10 14:07:03"),
            ("2026-01-10", "2026-01-10 23:59:59"),
            ("Yesterday", "2026-01-12 23:59:59"),
            ("yesterday 19:00", "2026-01-12 19:00:59"),
            ("saturday", "2026-01-10 23:59:59"),
            ("tuesday 8:05", "2026-01-06 08:05:59"),
            ("09:00", "2026-01-13 09:00:59"),
            ("2 hours ago", "2026-01-13 07:30:00"),
        ] {
            assert_eq!(parse(words, clock).map(|time| clock.date_and_time(time)).as_deref(), Some(moment), "{words}");
        }
        for words in ["", "boss done", "2026-13-01", "25:00", "99999999999 days ago", "v12ab", "ago"] {
            assert_eq!(parse(words, clock), None, "{words}");
        }
    }
}
