//! What is read of a root's past only once something asks.

use std::ffi::OsString;
use std::sync::{Mutex, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::base::clock::Time;
use crate::history::ledger::Ledger;
use crate::history::{Owner, Store};
use crate::level::LevelId;

#[derive(Debug, Default)]
pub struct Memory {
    pub ledger: OnceLock<Ledger>,
    pub usual_disk: OnceLock<Option<Store>>,
    pub moves: Moves,
    pub likenesses: OnceLock<HashSet<Vec<u8>>>,
    pub unheld_series: OnceLock<HashMap<OsString, Vec<UnheldSeries>>>,
}

#[derive(Debug)]
pub struct UnheldSeries {
    pub id: LevelId,
    pub kind: Option<String>,
    /// When it was last added to.
    pub last: Time,
}

/// Where some of a level's history is filed.
#[derive(Clone, Debug)]
pub struct FormerPlace {
    pub owner: Owner,
    pub link: Link,
}

/// What ties a level to a former place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// It lay there up to this time, by the ledger.
    Recorded(Time),
    /// It holds what the last copies there do.
    Proven,
    /// It has only the name.
    Possible,
    /// It is a map whose folder was once taken for the level.
    ItsFolder,
}

#[derive(Debug, Default)]
pub struct Moves {
    /// The places that have history and no level, by their last names.
    pub vacated: OnceLock<HashMap<String, Vec<OsString>>>,
    /// By each level's key. A change must not alter the answer between its plan and its record.
    pub found: Mutex<HashMap<String, Vec<FormerPlace>>>,
}
