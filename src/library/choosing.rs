//! The levels that a filter picks, with as much read of each as its terms ask about.

use std::borrow::Cow;

use rayon::prelude::*;

use super::filter::Filter;
use super::level::{Copies, Level};
use super::stars::Starred;
use super::{Library, Sort};
use crate::history::Snapshot;

impl Library {
    /// The levels that the user means, with what `filter` has to know of them. `is_thorough`: `is:` sees every finding.
    pub fn informed(&self, filter: &Filter, is_thorough: bool) -> Cow<'_, [Level]> {
        let needs = filter.needs();
        let checks_all = needs.objects || (needs.health && is_thorough);
        if !checks_all && !needs.size && !needs.length && !needs.copies {
            return Cow::Borrowed(&self.levels);
        }
        if checks_all {
            self.prepare_to_check(&self.paths());
        }
        let inform = |level: &Level| {
            let is_checked = checks_all || (needs.length && level.seconds().is_none());
            let mut level = if is_checked { self.check(&level.path) } else { level.clone() };
            if needs.size && level.size.is_none() {
                level.measure();
            }
            if needs.copies {
                level.copies = Some(self.copies_of(&level));
            }
            level
        };
        Cow::Owned(self.levels.par_iter().map(inform).collect())
    }

    /// Those of `levels` that match, in the order of `sort`; with none, the best match first and then by name.
    pub fn ranked<'a>(&self, levels: &'a [Level], filter: &Filter, sort: Option<Sort>) -> Vec<&'a Level> {
        let rank = |level| Some(((filter.rank(level, sort)?, sort.unwrap_or_default().key(level)), level));
        let covered = levels.par_iter().filter(|level| self.root.covers(&level.path));
        let mut ranked: Vec<_> = covered.filter_map(rank).collect();
        ranked.par_sort_by(|a, b| a.0.cmp(&b.0));
        ranked.into_iter().map(|(_, level)| level).collect()
    }

    pub fn as_starred(&self, level: &Level) -> Starred {
        Starred::of(&level.owner(), !self.others_with(level.id.as_ref(), &level.path).is_empty())
    }

    /// Only those that are surely its own count.
    pub fn copies_of(&self, level: &Level) -> Copies {
        let mut all = self.all_history_of(&self.owner_of(level)).unwrap_or_default();
        all.retain(Snapshot::is_own);
        let newest = all.iter().find(|one| one.provenance().damage.is_none()).map(|one| one.time);
        let is_whole = |one: &Snapshot| one.version.as_ref().is_some_and(|version| version.check().is_ok());
        let loads = |one: &Snapshot| {
            one.version.is_none()
                && one.main_file(level.kind()).is_some_and(|file| file.is_sound() && !file.has_wrong_value())
        };
        Copies { newest, has_a_good_one: all.iter().any(is_whole) || all.iter().any(loads) }
    }
}
