//! One watcher is at work in a root. Any other stands by, and takes over when that one ends.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::disk::own_notes::WatchLock;

#[derive(Clone, Default)]
pub struct Duty(Arc<Mutex<Option<WatchLock>>>);

impl Duty {
    /// `false`: another watcher is at work.
    pub fn claim(&self, root: &Path) -> bool {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if held.as_ref().is_some_and(WatchLock::still_stands) {
            return true;
        }
        *held = None;
        match WatchLock::try_take(root) {
            Ok(lock) => {
                *held = lock;
                held.is_some()
            }
            // Two watchers do no harm, and none does.
            Err(_) => true,
        }
    }
}
