//! The time and the time zone, passed in so that tests never wait.

use chrono::{DateTime, FixedOffset, Local, NaiveDateTime, TimeDelta, TimeZone, Utc};

use super::text::count;

pub type Time = DateTime<Utc>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// Stopped at this moment, in this zone. Otherwise the system's clock.
    stopped: Option<DateTime<FixedOffset>>,
}

impl Clock {
    #[cfg(test)]
    pub fn stopped_at(rfc3339: &str) -> Self {
        Self { stopped: Some(rfc3339.parse().unwrap()) }
    }

    pub fn now(self) -> Time {
        self.stopped.map_or_else(Utc::now, |time| time.to_utc())
    }

    pub fn local(self, time: Time) -> DateTime<FixedOffset> {
        match self.stopped {
            Some(stopped) => time.with_timezone(stopped.offset()),
            None => time.with_timezone(&Local).fixed_offset(),
        }
    }

    /// The moment at which a wall clock here showed `wall`.
    pub fn moment_of(self, wall: NaiveDateTime) -> Time {
        let known = match self.stopped {
            Some(_) => None,
            None => Local.from_local_datetime(&wall).earliest().map(|time| time.to_utc()),
        };
        known.unwrap_or_else(|| {
            let offset = self.local(wall.and_utc()).offset().local_minus_utc();
            wall.and_utc() - TimeDelta::seconds(offset.into())
        })
    }

    pub fn date_and_time(self, time: Time) -> String {
        self.local(time).format("%Y-%m-%d %H:%M:%S").to_string()
    }

    /// As `--json` gives a time.
    pub fn rfc3339(self, time: Time) -> String {
        self.local(time).to_rfc3339_opts(chrono::SecondsFormat::Secs, false)
    }

    /// "5 min ago", "3 weeks ago".
    pub fn age(self, time: Time) -> String {
        let minutes = (self.now() - time).num_minutes();
        let ago = |amount: i64, unit| format!("{} ago", count(amount as usize, unit));
        match (minutes, minutes / (24 * 60)) {
            (..-1, _) => "in the future".into(),
            (..1, _) => "just now".into(),
            (..60, _) => format!("{minutes} min ago"),
            (_, 0) => ago(minutes / 60, "hour"),
            (_, days @ ..14) => ago(days, "day"),
            (_, days @ ..61) => ago(days / 7, "week"),
            (_, days @ ..730) => ago(days / 30, "month"),
            (_, days) => ago(days / 365, "year"),
        }
    }
}

/// A file's time. One that chrono cannot hold becomes the epoch instead of a panic.
pub fn from_system(time: std::time::SystemTime) -> Time {
    let since_epoch = match time.duration_since(std::time::UNIX_EPOCH) {
        Ok(after) => TimeDelta::from_std(after),
        Err(before) => TimeDelta::from_std(before.duration()).map(|delta| -delta),
    };
    let time = since_epoch.ok().and_then(|delta| Time::UNIX_EPOCH.checked_add_signed(delta));
    time.filter(|time| (0..=9999).contains(&chrono::Datelike::year(time))).unwrap_or_default()
}
