//! Work that mostly waits for the disk, done a few at a time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The results are in the order of `jobs`. The threads are not rayon's: while those wait, no core computes, and one of
/// them could take up a second transaction while it holds the lock for the first.
pub fn side_by_side<Job: Sync, Done: Send + Sync>(jobs: &[Job], run: impl Fn(&Job) -> Done + Sync) -> Vec<Done> {
    const AT_ONCE: usize = 8;
    let next = AtomicUsize::new(0);
    let results: Vec<_> = jobs.iter().map(|_| OnceLock::new()).collect();
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(index) else { break };
            results[index].get_or_init(|| run(job));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..AT_ONCE.min(jobs.len()) {
            scope.spawn(work);
        }
        work();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
