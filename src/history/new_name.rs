//! The name and the time of a new snapshot.

use chrono::{SubsecRound, TimeDelta};

use super::Snapshot;
use super::times::{LONGEST_LEAD, PATTERN, SLACK, parse_loose};
use crate::base::clock::{Clock, Time};

/// The name and the time for a new snapshot among its `own` sort. The time is now, and after that of any snapshot
/// of this moment, of the `other` sort too. The name is the next free second, so that a burst sorts by name.
pub fn next(own: &[Snapshot], other: &[Snapshot], clock: Clock, is_taken: impl Fn(&str) -> bool) -> (String, Time) {
    let now = clock.now();
    let second = TimeDelta::seconds(1);
    let has_happened = |snapshot: &&Snapshot| snapshot.time <= now + TimeDelta::seconds(SLACK);
    let mut time = now;
    for snapshot in own.iter().chain(other).filter(has_happened) {
        time = time.max(snapshot.time + TimeDelta::milliseconds(1));
    }
    let mut named = time.trunc_subsecs(0);
    for (wall, _) in own.iter().filter(has_happened).filter_map(|snapshot| parse_loose(&snapshot.id())) {
        let after = clock.moment_of(wall) + second;
        if after - now < LONGEST_LEAD {
            named = named.max(after);
        }
    }
    loop {
        let name = clock.local(named).format(PATTERN).to_string();
        if !is_taken(&name) {
            return (name, time);
        }
        named += second;
    }
}
