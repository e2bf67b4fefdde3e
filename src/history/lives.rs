//! A name can pass from level to level. Each time that one is put away, a stretch of the name's history ends.

use super::ledger::{Ledger, Return};
use super::{Owner, Snapshot};
use crate::base::clock::Time;

pub struct Lives {
    /// The backups that levels were put away into, oldest first: when, and their ids.
    ends: Vec<(Time, String)>,
    /// For each stretch, the first that was the same level's. The last stretch is the present.
    first_stretch: Vec<usize>,
}

impl Lives {
    /// `backups` are those that the root itself has under the owner's name.
    pub fn of(owner: &Owner, backups: &[Snapshot], ledger: &Ledger) -> Self {
        let mut ends: Vec<_> =
            backups.iter().filter(|one| one.was_put_away()).map(|one| (one.time, one.id())).collect();
        ends.sort();
        let mut first_stretch = vec![0];
        for (index, (_, end)) in ends.iter().enumerate() {
            let resumed = match ledger.returns(owner).filter(|one| one.after.as_ref() == Some(end)).last() {
                Some(one) => ends[..=index].iter().position(|(_, id)| Some(id) == one.resumes.as_ref()),
                None if ledger.journal_shows_return(&owner.folder.to_string_lossy(), end) => Some(index),
                None => None,
            };
            first_stretch.push(resumed.map_or(index + 1, |stretch| first_stretch[stretch]));
        }
        Self { ends, first_stretch }
    }

    fn stretch_at(&self, time: Time) -> usize {
        self.ends.partition_point(|(end, _)| *end < time)
    }

    /// The same for two moments at which the name was one level's.
    pub fn life_at(&self, time: Time) -> usize {
        self.first_stretch[self.stretch_at(time)]
    }

    pub fn is_present(&self, time: Time) -> bool {
        Some(&self.life_at(time)) == self.first_stretch.last()
    }

    /// What records that the level of that `time` has its name again.
    pub fn return_from(&self, time: Time, owner: &Owner) -> Return {
        let id = |end: &(Time, String)| end.1.clone();
        Return {
            level: owner.key(),
            resumes: self.ends.get(self.stretch_at(time)).map(id),
            after: self.ends.last().map(id),
            root: None,
        }
    }
}
