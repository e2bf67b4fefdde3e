//! How far a job has come, and the request to cancel it. One thread works; another looks.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::base::error::{Error, Result};

#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    /// The share of `done` that whole pieces of the work account for.
    finished: AtomicU64,
    total: AtomicU64,
    subject: Mutex<String>,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn start(&self, total: u64) {
        self.done.store(0, Relaxed);
        self.finished.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    pub fn advance(&self, amount: u64) {
        self.done.fetch_add(amount, Relaxed);
    }

    /// A piece of this weight is over, however much of it was reported on the way.
    pub fn finish(&self, weight: u64) {
        self.done.fetch_max(self.finished.fetch_add(weight, Relaxed) + weight, Relaxed);
    }

    pub fn turn_to(&self, subject: &str) {
        if let Ok(mut current) = self.subject.lock() {
            subject.clone_into(&mut current);
        }
    }

    pub fn fraction(&self) -> f64 {
        (self.done.load(Relaxed) as f64 / self.total.load(Relaxed).max(1) as f64).min(1.0)
    }

    pub fn subject(&self) -> String {
        self.subject.lock().map(|subject| subject.clone()).unwrap_or_default()
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub fn go_on(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
