//! The level files that parsed lately. A change parses what it replaces and what it writes, and then keeps a version of
//! each, which need not parse them again.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::Kind;
use crate::disk::look::Hash;

const REMEMBERED: usize = 256;

struct Verdict {
    kind: &'static str,
    hash: Hash,
    objects: usize,
}

static LATEST: Mutex<VecDeque<Verdict>> = Mutex::new(VecDeque::new());

/// The bytes with this hash are a whole level file of `kind`.
pub fn note(kind: &Kind, hash: Hash, objects: usize) {
    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    latest.truncate(REMEMBERED - 1);
    latest.push_front(Verdict { kind: kind.name, hash, objects });
}

/// How many objects those bytes hold, if they are known to be whole.
pub fn objects_in(kind: &Kind, hash: Hash) -> Option<usize> {
    let latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    let verdict = latest.iter().find(|verdict| verdict.hash == hash && verdict.kind == kind.name)?;
    Some(verdict.objects)
}
