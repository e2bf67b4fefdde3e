//! For tests: makes the n-th write under a folder fail, or every write from there on, as if killed.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    DiskFull,
    Killed,
}

struct Armed {
    folder: PathBuf,
    calls_left: usize,
    failure: Failure,
    fired: bool,
}

static ARMED: Mutex<Vec<Armed>> = Mutex::new(Vec::new());

/// Runs `work`, and says whether it made enough calls to meet the failure.
pub fn inject(folder: &Path, after_calls: usize, failure: Failure, work: impl FnOnce()) -> bool {
    ARMED.lock().unwrap().push(Armed { folder: folder.to_owned(), calls_left: after_calls, failure, fired: false });
    work();
    ARMED.lock().unwrap().extract_if(.., |armed| armed.folder == folder).any(|armed| armed.fired)
}

pub(super) fn gate(path: &Path) -> io::Result<()> {
    let mut all = ARMED.lock().unwrap();
    let Some(armed) = all.iter_mut().find(|armed| path.starts_with(&armed.folder)) else { return Ok(()) };
    if armed.calls_left > 0 {
        armed.calls_left -= 1;
        return Ok(());
    }
    let is_over = std::mem::replace(&mut armed.fired, true) && armed.failure == Failure::DiskFull;
    if is_over { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) }
}
