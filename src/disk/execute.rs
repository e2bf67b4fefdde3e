//! Runs a plan, one transaction a level.

use super::lock::Lock;
use super::transaction::Transaction;
use super::waiting::side_by_side;
use super::{
    Action, Change, Expectation, Outcome, Plan, Progress, Undo, discard, journal_upkeep, late, publish, remarks, sys,
};
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::disk::Step;

/// One level's failure does not stop the others. The outcomes are in the order of the changes.
pub fn execute(plan: &Plan, clock: Clock, progress: &Progress) -> Vec<Outcome> {
    progress.start(plan.changes.iter().map(weight).sum());
    let mut batch = None;
    let joints = plan.changes.chunk_by(|_, next| next.is_joined).collect::<Vec<_>>();
    let mut outcomes: Vec<_> = if plan.changes.iter().all(|change| change.undo == Undo::NotNeeded) {
        side_by_side(&joints, |joint| run(plan, joint, clock, progress, &mut None)).into_iter().flatten().collect()
    } else {
        joints.iter().flat_map(|joint| run(plan, joint, clock, progress, &mut batch)).collect()
    };
    let settles =
        plan.changes.iter().flat_map(|change| &change.steps).any(|step| matches!(step.action, Action::Settle));
    if (batch.is_some() || settles)
        && let Some(last) = outcomes.iter_mut().rfind(|outcome| outcome.applied)
        && let Err(error) = look_after_journal(plan, last)
    {
        last.notes.push(format!("The undo journal was not tidied: {error}."));
    }
    outcomes
}

fn look_after_journal(plan: &Plan, last: &mut Outcome) -> Result<()> {
    let _lock = Lock::take(&plan.root, &Progress::default(), &mut last.notes)?;
    late::rescue(&plan.root, late::RECENT_ENTRIES + plan.changes.len(), &mut last.notes)?;
    if let ([Change { undo: Undo::With(_), .. }], Some(entry)) = (&plan.changes[..], &last.entry) {
        journal_upkeep::fold(&plan.root, entry)?;
    }
    journal_upkeep::expire(&plan.root, &mut last.notes)
}

fn run(plan: &Plan, joint: &[Change], clock: Clock, progress: &Progress, batch: &mut Option<u64>) -> Vec<Outcome> {
    let change = &joint[0];
    progress.turn_to(&change.folder());
    let mut outcome = Outcome { error: change.refusal.clone(), ..Outcome::default() };
    if change.has_work() {
        let transaction = Transaction { plan, change, joint, clock, progress, batch, outcome: &mut outcome };
        if let Err(error) = with_its_tasks(transaction) {
            outcome.was_overtaken = matches!(error, Error::Overtaken(_));
            outcome.error = Some(error.to_string());
        }
    }
    if outcome.applied {
        for remark in joint.iter().flat_map(|change| &change.remarks) {
            if let Err(error) = remarks::add(remark, &outcome.snapshots) {
                outcome.notes.push(format!("levelkeep could not make a note of this for later: {error}."));
            }
        }
    }
    progress.finish(joint.iter().map(weight).sum());
    let others: Vec<_> = joint[1..]
        .iter()
        .map(|_| Outcome {
            notes: Vec::new(),
            snapshots: Vec::new(),
            versions: Vec::new(),
            version_bytes: 0,
            entry: None,
            ..outcome.clone()
        })
        .collect();
    std::iter::once(outcome).chain(others).collect()
}

fn with_its_tasks(transaction: Transaction) -> Result<()> {
    let Transaction { plan, change, joint, clock, progress, batch, outcome } = transaction;
    // Even the lock must not be written to a disk that has taken another's place.
    for expectation in change.expects.iter().filter(|one| matches!(one, Expectation::Disk { .. })) {
        expectation.confirm()?;
    }
    if plan.creates_root {
        sys::create_folders(&plan.root)?;
    }
    let leading = change.steps.iter().take_while(|step| matches!(step.action, Action::Task(_))).count();
    let (before, rest) = change.steps.split_at(leading);
    // A version that cannot be kept must not cost the level its copy too.
    let first_tasks = run_tasks(before, progress, outcome);
    if let Some(first) = rest.first() {
        let was_applied = std::mem::take(&mut outcome.applied);
        carry_out(Transaction { plan, change, joint, clock, progress, batch, outcome }, &first.action)?;
        outcome.applied |= was_applied;
    }
    first_tasks.and(run_tasks(rest, progress, outcome))
}

fn run_tasks(steps: &[Step], progress: &Progress, outcome: &mut Outcome) -> Result<()> {
    for step in steps {
        if let Action::Task(task) = &step.action {
            task(progress, outcome)?;
        }
    }
    Ok(())
}

/// What changes no level and takes no snapshot needs no transaction.
fn carry_out(transaction: Transaction, first: &Action) -> Result<()> {
    let Transaction { plan, change, progress, .. } = transaction;
    match first {
        Action::Publish(publication) => publish::publish(publication, &change.expects, progress)?,
        Action::Remark => change.remarks.iter().try_for_each(|remark| remarks::add(remark, &[]))?,
        Action::Discard(_) if change.undo == Undo::NotNeeded => {
            let snapshots = change.steps.iter().filter_map(|step| match &step.action {
                Action::Discard(paths) => Some(&paths[..]),
                _ => None,
            });
            let snapshots: Vec<_> = snapshots.collect();
            return discard::discard_all(&plan.root, &snapshots, &change.expects, progress, transaction.outcome);
        }
        _ => return transaction.run(),
    }
    transaction.outcome.applied = true;
    Ok(())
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
