//! Runs a plan, one transaction a level.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::transaction::{Outcome, Transaction};
use super::workspace::Lock;
use super::{Action, Change, Plan, Progress, Undo, journal, publish};
use crate::base::clock::Clock;

/// One level's failure does not stop the others. The outcomes are in the order of the changes.
pub fn execute(plan: &Plan, clock: Clock, progress: &Progress) -> Vec<Outcome> {
    progress.start(plan.changes.iter().map(weight).sum());
    let (mut batch, joints) = (None, plan.changes.chunk_by(|_, next| next.is_joined).collect::<Vec<_>>());
    let mut outcomes: Vec<_> = match plan.changes.iter().all(|change| change.undo == Undo::NotNeeded) {
        true => side_by_side(&joints, |joint| run(plan, joint, clock, progress, &mut None)),
        false => joints.iter().flat_map(|joint| run(plan, joint, clock, progress, &mut batch)).collect(),
    };
    if let Some(outcome) = outcomes.iter_mut().rfind(|outcome| outcome.applied && batch.is_some()) {
        let expired = Lock::take(&plan.root, &Progress::default(), &mut outcome.notes)
            .and_then(|_lock| journal::expire(&plan.root));
        outcome.notes.extend(expired.err().map(|error| format!("Old undo entries were not cleared: {error}.")));
    }
    outcomes
}

fn run(plan: &Plan, joint: &[Change], clock: Clock, progress: &Progress, batch: &mut Option<u64>) -> Vec<Outcome> {
    let change = &joint[0];
    progress.turn_to(&change.folder());
    let mut outcome = Outcome { error: change.refusal.clone(), ..Outcome::default() };
    if let Some(Action::Publish(publication)) = change.steps.first().map(|step| &step.action) {
        outcome.error = publish::publish(publication, &change.expects, progress).err().map(|error| error.to_string());
        outcome.applied = outcome.error.is_none();
    } else if change.has_work() {
        let transaction = Transaction { plan, change, joint, clock, progress, batch, outcome: &mut outcome };
        outcome.error = transaction.run().err().map(|error| error.to_string());
    }
    progress.finish(joint.iter().map(weight).sum());
    let others: Vec<_> = joint[1..]
        .iter()
        .map(|_| Outcome { applied: outcome.applied, error: outcome.error.clone(), ..Outcome::default() })
        .collect();
    std::iter::once(outcome).chain(others).collect()
}

/// Snapshots mostly wait for the disk, so a few are taken at once. The threads are not rayon's:
/// one of those could take up a second transaction while it holds the lock for the first.
fn side_by_side(joints: &[&[Change]], run: impl Fn(&[Change]) -> Vec<Outcome> + Sync) -> Vec<Outcome> {
    const AT_ONCE: usize = 4;
    let (next, done) = (AtomicUsize::new(0), joints.iter().map(|_| OnceLock::new()).collect::<Vec<_>>());
    let work = || {
        let mine = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|at| *at < joints.len());
        mine.for_each(|at| _ = done[at].set(run(joints[at])));
    };
    std::thread::scope(|scope| {
        (1..AT_ONCE.min(joints.len())).for_each(|_| drop(scope.spawn(work)));
        work();
    });
    done.into_iter().filter_map(OnceLock::into_inner).flatten().collect()
}

/// Roughly how long a change takes, in bytes copied.
fn weight(change: &Change) -> u64 {
    const ANY_STEP: u64 = 1 << 18;
    let bytes = |action: &Action| match action {
        Action::Place { items, .. } | Action::Backup { items, .. } => {
            items.iter().map(|item| item.entry.stamp.size).sum()
        }
        Action::Shelve { tree, .. } => tree.size(),
        Action::Publish(publication) => publication.size,
        _ => 0,
    };
    change.steps.iter().map(|step| ANY_STEP + bytes(&step.action)).sum()
}
