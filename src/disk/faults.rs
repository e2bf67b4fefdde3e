//! For tests: at the n-th write under a folder, the disk is full, the process is killed, or another program saves.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    DiskFull,
    Killed,
}

enum Event {
    Fails(Failure),
    Happens(Box<dyn Fn() + Send>),
}

struct Armed {
    folder: PathBuf,
    calls_left: usize,
    event: Event,
    fired: bool,
}

static ARMED: Mutex<Vec<Armed>> = Mutex::new(Vec::new());
static WITHOUT_EXCHANGE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Runs `work`, and says whether it made enough calls to meet the failure.
pub fn inject(folder: &Path, after_calls: usize, failure: Failure, work: impl FnOnce()) -> bool {
    armed(folder, after_calls, Event::Fails(failure), work)
}

/// Runs `work` with `other` between two of its calls, and says whether it made enough calls for that.
pub fn interleave(folder: &Path, after_calls: usize, other: impl Fn() + Send + 'static, work: impl FnOnce()) -> bool {
    armed(folder, after_calls, Event::Happens(Box::new(other)), work)
}

fn armed(folder: &Path, calls_left: usize, event: Event, work: impl FnOnce()) -> bool {
    ARMED.lock().unwrap().push(Armed { folder: folder.to_owned(), calls_left, event, fired: false });
    work();
    ARMED.lock().unwrap().extract_if(.., |armed| armed.folder == folder).any(|armed| armed.fired)
}

/// From now on, `folder` is on a disk that cannot exchange two names, as on Windows.
pub fn take_exchange_from(folder: &Path) {
    WITHOUT_EXCHANGE.lock().unwrap().push(folder.to_owned());
}

pub(super) fn lacks_exchange(path: &Path) -> bool {
    WITHOUT_EXCHANGE.lock().unwrap().iter().any(|folder| path.starts_with(folder))
}

pub(super) fn gate(path: &Path) -> io::Result<()> {
    let mut all = ARMED.lock().unwrap();
    let Some(armed) = all.iter_mut().find(|armed| path.starts_with(&armed.folder)) else { return Ok(()) };
    if armed.calls_left > 0 {
        armed.calls_left -= 1;
        return Ok(());
    }
    let is_first = !std::mem::replace(&mut armed.fired, true);
    match &armed.event {
        Event::Fails(Failure::Killed) => return Err(io::ErrorKind::StorageFull.into()),
        Event::Fails(Failure::DiskFull) if is_first => return Err(io::ErrorKind::StorageFull.into()),
        Event::Happens(other) if is_first => other(),
        _ => {}
    }
    Ok(())
}
