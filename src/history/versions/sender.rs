//! Which root a series on another disk came from: `sender.json` in it, with what the backup beside it says.
//!
//! A version names its root only by a path, which a new root or another machine may have too.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::look;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sender {
    version: u32,
    pub root: Option<String>,
    pub root_id: Option<String>,
}

impl Sender {
    pub fn new(root: Option<String>, root_id: Option<String>) -> Self {
        Self { version: 1, root, root_id }
    }

    pub fn path_in(series: &Path) -> PathBuf {
        series.join("sender.json")
    }

    /// `None` in the root itself, and where it is damaged.
    pub fn of(series: &Path) -> Option<Self> {
        serde_json::from_slice(&look::read_record(&Self::path_in(series), 64 << 10).ok()?).ok()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a sender is plain data")
    }
}
