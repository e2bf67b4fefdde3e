//! A version's label: `<id>.label`, beside it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::look;

const VERSION: u32 = 1;
pub const ENDING: &str = ".label";

#[derive(Serialize, Deserialize)]
struct Label {
    version: u32,
    label: String,
}

pub fn path_in(series: &Path, id: &str) -> PathBuf {
    series.join(format!("{id}{ENDING}"))
}

pub fn to_bytes(text: &str) -> Vec<u8> {
    serde_json::to_vec(&Label { version: VERSION, label: text.to_owned() }).expect("a label is plain data")
}

/// `None` if it is damaged. Its version is spared all the same.
pub fn read(path: &Path) -> Option<String> {
    let bytes = look::read_record(path, 64 << 10).ok()?;
    Some(serde_json::from_slice::<Label>(crate::codec::json::without_bom(&bytes)).ok()?.label)
}
