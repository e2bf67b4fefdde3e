//! The values whose JSON and blob forms differ by more than spelling.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

const TICKS_PER_SECOND: i64 = 10_000_000;
const SECONDS_BEFORE_1970: i64 = 62_135_596_800;
/// Up to the end of the year 9999.
pub const TICKS: std::ops::RangeInclusive<i64> = 0..=3_155_378_975_999_999_999;

/// `None` for text that is no ISO 8601 time, or that ticks cannot hold exactly.
pub fn ticks_from_text(text: &str) -> Option<i64> {
    let time = DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M:%S%.f%#z")
        .map(|time| time.naive_utc())
        .or_else(|_| text.parse::<NaiveDateTime>())
        .or_else(|_| text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN)))
        .ok()?;
    let nanoseconds = i64::from(time.nanosecond());
    let seconds = time.and_utc().timestamp() + SECONDS_BEFORE_1970;
    let ticks = seconds.checked_mul(TICKS_PER_SECOND)?.checked_add(nanoseconds / 100)?;
    (nanoseconds % 100 == 0 && nanoseconds < 1_000_000_000 && TICKS.contains(&ticks)).then_some(ticks)
}

pub fn text_from_ticks(ticks: i64) -> String {
    let time = DateTime::from_timestamp(timestamp(ticks), 0).unwrap_or_default();
    let fraction = format!(".{:07}", ticks % TICKS_PER_SECOND);
    format!("{}{}Z", time.format("%Y-%m-%dT%H:%M:%S"), fraction.trim_end_matches('0').trim_end_matches('.'))
}

/// The `f32` nearest to the decimal that `value` was read from.
pub fn narrow(value: f64) -> f32 {
    // Rounding twice goes wrong only for an f64 halfway between two f32s; its digits settle that.
    let halfway = value.to_bits() & 0x1fff_ffff == 0x1000_0000;
    if halfway || (value != 0.0 && value.abs() < f32::MIN_POSITIVE.into()) {
        format!("{value:e}").parse().unwrap_or(value as f32)
    } else {
        value as f32
    }
}

/// Whether `value` has digits beyond the nine that any `f32` needs, which `narrowed` drops.
pub fn loses_digits(value: f64, narrowed: f32) -> bool {
    if f64::from(narrowed) == value {
        return false;
    }
    let mut scaled = value.abs();
    if !(1e-12..1e9).contains(&scaled) {
        return format!("{value:.8e}").parse() != Ok(value);
    }
    while scaled < 1e8 {
        scaled *= if scaled < 1e4 { 1e4 } else { 10.0 };
    }
    (scaled - (scaled + 0.5) as u64 as f64).abs() > 1e-4
}
pub fn timestamp(ticks: i64) -> i64 {
    ticks / TICKS_PER_SECOND - SECONDS_BEFORE_1970
}
