//! A filter's comparisons: `>10mb`, `<=1d`, `1:30..3:00`.

use std::ops::{Bound, RangeBounds};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Size,
    /// Since the last save.
    Age,
    Length,
    Objects,
}

#[derive(Clone, Debug)]
pub struct Comparison(Bound<f64>, Bound<f64>);

impl Quantity {
    pub fn example(self) -> &'static str {
        match self {
            Self::Size => ">10mb",
            Self::Age => "<1d",
            Self::Length => ">2:30",
            Self::Objects => ">1000",
        }
    }

    /// In bytes, seconds or objects.
    fn read(self, text: &str) -> Option<f64> {
        const DAY: f64 = 86_400.0;
        if let (Self::Length, Some((minutes, seconds))) = (self, text.split_once(':')) {
            return Some(f64::from(minutes.parse::<u32>().ok()?) * 60.0 + f64::from(seconds.parse::<u8>().ok()?));
        }
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let unit = match (self, unit) {
            (Self::Size, _) => return Some(text.parse::<bytesize::ByteSize>().ok()?.as_u64() as f64),
            (Self::Objects | Self::Length, "") => 1.0,
            (Self::Objects, "k") => 1e3,
            (Self::Age | Self::Length, "s") => 1.0,
            (Self::Age | Self::Length, "m" | "min") => 60.0,
            (Self::Age | Self::Length, "h") => 3600.0,
            (Self::Age, "d") => DAY,
            (Self::Age, "w") => 7.0 * DAY,
            (Self::Age, "mo") => 30.0 * DAY,
            (Self::Age, "y") => 365.0 * DAY,
            _ => return None,
        };
        Some(number.parse::<f64>().ok()? * unit)
    }

    /// A bare age means "within", and any other bare amount "just that".
    pub fn comparison(self, text: &str) -> Option<Comparison> {
        use Bound::*;
        if let Some((low, high)) = text.split_once("..") {
            return Some(Comparison(Included(self.read(low)?), Included(self.read(high)?)));
        }
        let amount = text.trim_start_matches(['<', '>', '=']);
        let value = self.read(amount)?;
        Some(match &text[..text.len() - amount.len()] {
            ">" => Comparison(Excluded(value), Unbounded),
            ">=" => Comparison(Included(value), Unbounded),
            "<" => Comparison(Unbounded, Excluded(value)),
            "<=" => Comparison(Unbounded, Included(value)),
            "" if self == Self::Age => Comparison(Unbounded, Included(value)),
            "" | "=" => Comparison(Included(value), Included(value)),
            _ => return None,
        })
    }
}

impl Comparison {
    pub fn holds_for(&self, value: f64) -> bool {
        (self.0, self.1).contains(&value)
    }
}
