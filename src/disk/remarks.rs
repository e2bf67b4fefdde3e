//! Files that only ever get more lines, and the time of a file that is otherwise left alone.

use std::path::{Path, PathBuf};

use super::{Remark, sys};
use crate::base::clock::Time;
use crate::base::error::{IoContext, Result, if_found};

/// Adds the lines that the file does not have yet. Its folder is made, but never the one above that.
pub(super) fn add(remark: &Remark, snapshots: &[PathBuf]) -> Result<()> {
    let file = &remark.file;
    let mut lines = (remark.lines)(snapshots);
    let old = if_found(std::fs::read(file)).doing("read", file)?.unwrap_or_default();
    lines.retain(|line| !old.split(|&byte| byte == b'\n').any(|known| known == line.as_bytes()));
    if lines.is_empty() {
        return Ok(());
    }
    let folder = file.parent().unwrap_or(file);
    sys::create_folders_in(folder.parent().unwrap_or(folder), folder)?;
    // A line that a crash cut short must not spoil the next.
    let gap = if old.last().is_some_and(|&last| last != b'\n') { "\n" } else { "" };
    let mut out = sys::open_to_append(file)?;
    sys::append(&mut out, file, format!("{gap}{}\n", lines.join("\n")).as_bytes())?;
    sys::sync(&out, file)?;
    if old.is_empty() { sys::sync_folder(folder) } else { Ok(()) }
}

/// Makes a file count as saved at `time`.
pub fn touch(file: &Path, time: Time) -> Result<()> {
    sys::set_attributes(file, Some(time.into()), None).map(drop)
}
