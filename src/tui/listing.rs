//! The list of levels: what is known of each, their order, the filter, the marks and the cursor.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cursor::Cursor;
use super::field::Field;
use crate::level::finding::Status;
use crate::library::{Filter, Level, Library, Sort};

#[derive(Default)]
pub struct Listing {
    pub library: Option<Arc<Library>>,
    /// Stands in for the library's levels until the first scan is done.
    glimpse: Vec<Level>,
    /// The deep check of each of the library's levels, and whether it is out of date.
    checked: Vec<Option<(Box<Level>, Freshness)>>,
    /// Every level's index, sorted.
    order: Vec<usize>,
    /// Those that pass the filter, in the order of their rows.
    pub shown: Vec<usize>,
    pub cursor: Cursor,
    pub sort: Sort,
    pub filter: Field,
    pub problems_only: bool,
    /// The marks were set all at once, not level by level.
    pub are_marked_wholesale: bool,
    pub marks: BTreeSet<PathBuf>,
    /// How many levels have each status.
    counts: [usize; 3],
    /// Checks have come in that may move or hide rows.
    is_unsettled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Freshness {
    Current,
    /// Shown until the new check comes, so that the row does not blink.
    Stale,
}

impl Listing {
    fn scanned(&self) -> &[Level] {
        self.library.as_ref().map_or(&self.glimpse, |library| &library.levels)
    }

    pub fn total(&self) -> usize {
        self.scanned().len()
    }

    pub fn level(&self, index: usize) -> &Level {
        self.checked.get(index).and_then(|checked| Some(&*checked.as_ref()?.0)).unwrap_or(&self.scanned()[index])
    }

    pub fn levels(&self) -> impl Iterator<Item = &Level> {
        (0..self.total()).map(|index| self.level(index))
    }

    fn index_of(&self, path: &Path) -> Option<usize> {
        self.library.as_ref()?.levels.binary_search_by(|level| level.path.as_path().cmp(path)).ok()
    }

    pub fn current(&self) -> Option<&Level> {
        self.shown.get(self.cursor.at).map(|&index| self.level(index))
    }

    /// What an action applies to: the marked levels, shown or not, or else the one under the cursor.
    pub fn targets(&self) -> Vec<&Level> {
        match self.marks.is_empty() {
            true => self.current().into_iter().collect(),
            false => self.marks.iter().filter_map(|path| self.index_of(path)).map(|index| self.level(index)).collect(),
        }
    }

    pub fn hidden_marks(&self) -> usize {
        match self.marks.len() {
            0 => 0,
            all => all - self.shown.iter().filter(|&&index| self.marks.contains(&self.level(index).path)).count(),
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.counts[status as usize]
    }

    pub fn show_glimpse(&mut self, levels: Vec<Level>) {
        if self.library.is_none() {
            self.glimpse = levels;
            self.reorder(None);
        }
    }

    /// Takes a new scan. `earlier` gives, for each of its levels, the index under which it looked the same before.
    pub fn take_scan(&mut self, library: Arc<Library>, earlier: &[Option<usize>], touched: &BTreeSet<PathBuf>) {
        let current = self.current().filter(|_| self.library.is_some()).map(|level| level.path.clone());
        let mut before = std::mem::take(&mut self.checked);
        let carry_over = |(level, earlier): (&Level, &Option<usize>)| {
            let (checked, freshness) = before.get_mut((*earlier)?)?.take()?;
            Some((checked, if touched.contains(&level.path) { Freshness::Stale } else { freshness }))
        };
        self.checked = library.levels.iter().zip(earlier).map(carry_over).collect();
        self.marks.retain(|path| library.level_at(path).is_some());
        self.library = Some(library);
        self.counts = [Status::Broken, Status::Warning, Status::Ok]
            .map(|status| self.levels().filter(|level| level.status() == status).count());
        self.reorder(current);
    }

    /// Those on screen first.
    pub fn unchecked(&self) -> Vec<PathBuf> {
        let is_due = |index: &usize| !matches!(self.checked[*index], Some((_, Freshness::Current)));
        let (above, below) = self.order.split_at(self.cursor.at.saturating_sub(20).min(self.order.len()));
        below.iter().chain(above).copied().filter(is_due).map(|index| self.level(index).path.clone()).collect()
    }

    pub fn take_check(&mut self, level: Box<Level>) {
        if let Some(index) = self.index_of(&level.path) {
            self.counts[self.level(index).status() as usize] -= 1;
            self.counts[level.status() as usize] += 1;
            self.checked[index] = Some((level, Freshness::Current));
            self.is_unsettled = true;
        }
    }

    /// Moves the rows that new checks have a say about.
    pub fn settle(&mut self) {
        let depends = self.problems_only
            || matches!(self.sort, Sort::Size | Sort::Length | Sort::Status)
            || Filter::parse(self.filter.value()).asks_about_health();
        if depends && std::mem::take(&mut self.is_unsettled) {
            self.resort();
        }
    }

    /// Sorts and filters again, and keeps the cursor on its level.
    pub fn resort(&mut self) {
        self.reorder(self.current().map(|level| level.path.clone()));
    }

    fn reorder(&mut self, stay_on: Option<PathBuf>) {
        let mut order: Vec<_> = (0..self.total()).collect();
        order.sort_by_cached_key(|&index| self.sort.key(self.level(index)));
        self.order = order;
        let row = self.cursor.at;
        self.refilter();
        if !stay_on.is_some_and(|path| self.go_to(&path)) {
            self.cursor.at = row.min(self.shown.len().saturating_sub(1));
        }
    }

    /// Filters again, and puts the cursor on the first row. Unless another sort was chosen, that is the best match.
    pub fn refilter(&mut self) {
        let filter = Filter::parse(self.filter.value());
        let score = |&index: &usize| {
            let level = Some(self.level(index)).filter(|level| !self.problems_only || level.status() != Status::Ok)?;
            Some((Reverse(filter.score(level)?), index))
        };
        let mut scored: Vec<_> = self.order.iter().filter_map(score).collect();
        if self.sort == Sort::default() {
            scored.sort_by_key(|(score, _)| *score);
        }
        self.shown = scored.into_iter().map(|(_, index)| index).collect();
        self.cursor.at = 0;
    }

    /// Says whether the level has a row.
    pub fn go_to(&mut self, path: &Path) -> bool {
        let row = self.index_of(path).and_then(|wanted| self.shown.iter().position(|&index| index == wanted));
        self.cursor.at = row.unwrap_or(self.cursor.at);
        row.is_some()
    }

    /// Goes to a level even if the filter has to make way.
    pub fn reveal(&mut self, path: &Path) {
        if !self.go_to(path) && self.index_of(path).is_some() {
            (self.filter, self.problems_only) = Default::default();
            self.refilter();
            self.go_to(path);
        }
    }

    pub fn toggle_mark(&mut self) {
        if let Some(path) = self.current().map(|level| level.path.clone())
            && !self.marks.remove(&path)
        {
            self.marks.insert(path);
        }
    }

    pub fn mark_all_shown(&mut self) {
        let paths: Vec<_> = self.shown.iter().map(|&index| self.level(index).path.clone()).collect();
        self.marks.extend(paths);
    }
}
