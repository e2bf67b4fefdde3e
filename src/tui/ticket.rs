//! Telling a job that is still wanted from one whose answers are stale.

use std::sync::Arc;

use crate::disk::Progress;

/// Held for as long as a job is wanted. Dropping it cancels the job.
#[derive(Default)]
pub struct Ticket(Arc<Progress>);

/// The job's half of a ticket, which it sends along with each answer.
pub type JobHandle = Arc<Progress>;

impl Ticket {
    pub fn handle(&self) -> JobHandle {
        self.0.clone()
    }

    /// Cancels the job that it stood for, and stands for the next.
    pub fn renew(&mut self) -> JobHandle {
        *self = Self::default();
        self.handle()
    }

    pub fn is_for(&self, job: &JobHandle) -> bool {
        Arc::ptr_eq(&self.0, job)
    }

    pub fn progress(&self) -> &Progress {
        &self.0
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
