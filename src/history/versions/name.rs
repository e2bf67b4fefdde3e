//! A version's file name. It says all that a timeline needs, so that listing one opens no file.

use chrono::NaiveDate;

use crate::base::clock::Time;
use crate::disk::look::Hash;

pub const TIME_PATTERN: &str = "%Y%m%dT%H%M%S%.3fZ";

/// How much of a level a version holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every document, as it was saved.
    Whole,
    /// The level file, saved while the metadata was lost.
    Partial,
    /// What an autosave held. It may never have been the level's own state: the game autosaves unsaved work.
    Ring,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// To the millisecond.
    pub time: Time,
    /// Of its bundle.
    pub hash: Hash,
    /// The hash of the bundle that it is a difference from.
    pub base: Option<Hash>,
    pub autosaved_hash: Hash,
    /// Its objects, or a project's text files. `None`: it is encrypted, or beyond us.
    pub count: Option<usize>,
    /// Of its documents.
    pub bytes: u64,
    pub scope: Scope,
}

/// In [`TIME_PATTERN`]. Going by that pattern takes longer than all else in listing a series.
pub fn parse_time(text: &str) -> Option<Time> {
    let &[_, _, _, _, _, _, _, _, b'T', _, _, _, _, _, _, b'.', _, _, _, b'Z'] = text.as_bytes() else { return None };
    let number = |start: usize, end: usize| {
        text.as_bytes()[start..end].iter().try_fold(0, |sum, &digit| Some(sum * 10 + char::from(digit).to_digit(10)?))
    };
    let date = NaiveDate::from_ymd_opt(number(0, 4)? as i32, number(4, 6)?, number(6, 8)?)?;
    Some(date.and_hms_milli_opt(number(9, 11)?, number(11, 13)?, number(13, 15)?, number(16, 19)?)?.and_utc())
}

impl Name {
    pub fn parse(name: &str) -> Option<Self> {
        let mut fields = name.strip_suffix(".zst")?.split('_');
        let time = parse_time(fields.next()?)?;
        let hash = fields.next()?.parse().ok()?;
        let base = match fields.next()? {
            "whole" => None,
            base => Some(base.parse().ok()?),
        };
        let autosaved_hash = fields.next()?.parse().ok()?;
        let count = match fields.next()? {
            "x" => None,
            count => Some(count.parse::<u32>().ok()? as usize),
        };
        let bytes = fields.next()?.parse::<u32>().ok()?.into();
        let scope = match (fields.next(), fields.next()) {
            (None, _) => Scope::Whole,
            (Some("partial"), None) => Scope::Partial,
            (Some("ring"), None) => Scope::Ring,
            _ => return None,
        };
        Some(Self { time, hash, base, autosaved_hash, count, bytes, scope })
    }

    /// It stays the same when the version is packed against another base, and on every disk.
    pub fn id(&self) -> String {
        let both = Hash::of(format!("{} {}", self.time.timestamp_millis(), self.hash).as_bytes());
        format!("v{}", &both.to_string()[..10])
    }

    pub fn is_same_version(&self, other: &Self) -> bool {
        self.time == other.time && self.hash == other.hash
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { time, hash, autosaved_hash, bytes, .. } = self;
        let base = self.base.map_or("whole".into(), |base| base.to_string());
        let count = self.count.map_or("x".into(), |count| count.to_string());
        let scope = match self.scope {
            Scope::Whole => "",
            Scope::Partial => "_partial",
            Scope::Ring => "_ring",
        };
        write!(f, "{}_{hash}_{base}_{autosaved_hash}_{count}_{bytes}{scope}.zst", time.format(TIME_PATTERN))
    }
}
