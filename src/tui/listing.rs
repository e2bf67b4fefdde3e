//! The list of levels: what is known of each, their order, the filter, the marks and the cursor.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cursor::Cursor;
use super::field::Field;
use super::keys::{self, Action, Place};
use crate::base::clock::Time;
use crate::base::text;
use crate::level::finding::Status;
use crate::library::Copies;
use crate::library::known_roots::View;
use crate::library::{self, Filter, Level, Library, Needs, Sort};
use crate::ops::ChangeReport;
use crate::session::selection::Chosen;

#[derive(Default)]
pub struct Listing {
    pub library: Option<Arc<Library>>,
    /// Stands in for the library's levels until the first scan is done.
    glimpse: Vec<Level>,
    /// The deep check of each of the library's levels, and whether it is out of date.
    checked: Vec<Option<(Box<Level>, Freshness)>>,
    /// Every level's index by name, which breaks ties. Comparing the names anew would take longer than a frame.
    by_name: Vec<usize>,
    /// Every level's index, sorted.
    order: Vec<usize>,
    /// Those that pass the filter, in the order of their rows.
    pub shown: Vec<usize>,
    pub cursor: Cursor,
    pub sort: Sort,
    pub filter: Field,
    pub problems_only: bool,
    /// What the filter's last term could become, and where that term starts.
    pub completions: (usize, Vec<String>),
    pub filter_mistake: Option<String>,
    /// For a filter by age.
    pub now: Time,
    /// When autosave copied these levels. A check that is under way may not have seen that.
    copied: HashMap<PathBuf, Time>,
    /// The marks were set all at once, not level by level.
    are_marked_wholesale: bool,
    pub marks: BTreeSet<PathBuf>,
    /// How many levels have each status.
    counts: [usize; 3],
    /// Checks have come in that may move or hide rows.
    is_unsettled: bool,
    /// A check has found another name than the scan did.
    has_new_names: bool,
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
        if self.marks.is_empty() {
            return Vec::from_iter(self.current());
        }
        self.marks.iter().filter_map(|path| self.index_of(path)).map(|index| self.level(index)).collect()
    }

    pub fn chosen(&self) -> Chosen {
        let levels: Vec<_> = self.targets().iter().map(|level| level.path.clone()).collect();
        Chosen {
            is_one_by_one: self.marks.is_empty() || !self.are_marked_wholesale,
            is_whole_root: levels.len() > 1 && levels.len() == self.total(),
            levels,
        }
    }

    /// The name of the one level that an action applies to, or else how many there are.
    pub fn subject(&self) -> String {
        match &self.targets()[..] {
            [only] => only.shown_name().into_owned(),
            several => text::count(several.len(), "level"),
        }
    }

    /// Whether the menu and the footer offer an action.
    pub fn offers(&self, action: Action) -> bool {
        let targets = self.targets();
        match action.operation() {
            Some(operation) => operation.suits(&targets),
            None => keys::binding(action).place != Place::Level || !targets.is_empty(),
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
            self.sort_names();
            self.reorder(None);
        }
    }

    /// Takes a new scan. `earlier` gives, for each of its levels, the index under which it looked the same before.
    pub fn take_scan(&mut self, library: Arc<Library>, earlier: &[Option<usize>], touched: &BTreeSet<PathBuf>) {
        let current = if self.library.is_some() { self.current().map(|level| level.path.clone()) } else { None };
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
        self.sort_names();
        self.reorder(current);
    }

    /// Those on screen first.
    pub fn unchecked(&self) -> Vec<PathBuf> {
        let is_due = |index: &usize| !matches!(self.checked[*index], Some((_, Freshness::Current)));
        let (above, below) = self.order.split_at(self.cursor.at.saturating_sub(20).min(self.order.len()));
        below.iter().chain(above).copied().filter(is_due).map(|index| self.level(index).path.clone()).collect()
    }

    pub fn note_copies(&mut self, changes: &[ChangeReport], now: Time) {
        for change in
            changes.iter().filter(|change| change.applied && change.error.is_none() && change.damaged.is_none())
        {
            match self.index_of(&change.level).and_then(|index| self.checked[index].as_mut()) {
                Some((level, Freshness::Current)) => {
                    level.copies = Some(Copies { newest: Some(now), has_a_good_one: true })
                }
                _ => _ = self.copied.insert(change.level.clone(), now),
            }
            self.is_unsettled = true;
        }
    }

    pub fn take_check(&mut self, mut level: Box<Level>) {
        if let Some(time) = self.copied.remove(&level.path) {
            level.copies = Some(Copies { newest: Some(time), has_a_good_one: true });
        }
        if let Some(index) = self.index_of(&level.path) {
            self.counts[self.level(index).status() as usize] -= 1;
            self.counts[level.status() as usize] += 1;
            self.has_new_names |= level.words().name != self.level(index).words().name;
            level.copies = level.copies.or(self.level(index).copies);
            self.checked[index] = Some((level, Freshness::Current));
            self.is_unsettled = true;
        }
    }

    /// Moves the rows that new checks have a say about.
    pub fn settle(&mut self) {
        if !std::mem::take(&mut self.is_unsettled) {
            return;
        }
        let is_sorted_by_them = matches!(self.sort, Sort::Size | Sort::Length | Sort::Status);
        let is_filtered_by_them = self.problems_only
            || self.filter.value().contains("is:")
            || self.parsed_filter().needs() != Needs::default();
        if is_sorted_by_them {
            self.resort();
        } else if is_filtered_by_them {
            self.refilter_in_place(self.current().map(|level| level.path.clone()));
        }
    }

    fn parsed_filter(&self) -> Filter {
        Filter::parse(self.filter.value(), self.now)
    }

    /// Sorts and filters again, and keeps the cursor on its level.
    pub fn resort(&mut self) {
        self.reorder(self.current().map(|level| level.path.clone()));
    }

    fn sort_names(&mut self) {
        let mut by_name: Vec<_> = (0..self.total()).collect();
        by_name.sort_by_cached_key(|&index| Sort::Name.key(self.level(index)));
        self.by_name = by_name;
        self.has_new_names = false;
    }

    fn reorder(&mut self, stay_on: Option<PathBuf>) {
        if self.has_new_names {
            self.sort_names();
        }
        let mut order = self.by_name.clone();
        order.sort_by_cached_key(|&index| self.sort.rank(self.level(index)));
        self.order = order;
        self.is_unsettled = false;
        self.refilter_in_place(stay_on);
    }

    fn refilter_in_place(&mut self, stay_on: Option<PathBuf>) {
        let row = self.cursor.at;
        self.refilter();
        let last = self.shown.len().saturating_sub(1);
        self.cursor.at = stay_on.and_then(|path| self.row_of(&path)).unwrap_or(row.min(last));
    }

    /// Filters again, and puts the cursor on the first row. Unless another sort was chosen, that is the best match.
    pub fn refilter(&mut self) {
        let filter = self.parsed_filter();
        self.filter_mistake = filter.mistakes.first().map(|mistake| mistake.says.clone());
        let sort = if self.sort == Sort::default() { None } else { Some(self.sort) };
        let mut scored = Vec::new();
        for &index in &self.order {
            let level = self.level(index);
            if (!self.problems_only || level.status() != Status::Ok)
                && let Some(rank) = filter.rank(level, sort)
            {
                scored.push((rank, index));
            }
        }
        scored.sort_by_key(|(rank, _)| *rank);
        self.shown = scored.into_iter().map(|(_, index)| index).collect();
        self.cursor.at = 0;
    }

    /// For a filter that is being typed.
    pub fn take_typing(&mut self) {
        self.refilter();
        self.completions = library::completions(self.filter.value(), self.levels());
    }

    /// Takes the first completion, if there is one.
    pub fn complete(&mut self) -> bool {
        let (start, completions) = library::completions(self.filter.value(), self.levels());
        let Some(first) = completions.first() else { return false };
        self.filter = Field::new(format!("{}{first}", &self.filter.value()[..start]));
        self.take_typing();
        true
    }

    pub fn view(&self) -> View {
        View { sort: self.sort.name(), filter: self.filter.value().to_owned() }
    }

    /// Shows every level again.
    pub fn clear_filter(&mut self) {
        self.filter = Field::default();
        self.problems_only = false;
        self.resort();
    }

    fn row_of(&self, path: &Path) -> Option<usize> {
        let wanted = self.index_of(path)?;
        self.shown.iter().position(|&index| index == wanted)
    }

    /// Goes to a level even if the filter has to make way.
    pub fn reveal(&mut self, path: &Path) {
        if self.index_of(path).is_some() && self.row_of(path).is_none() {
            self.clear_filter();
        }
        if let Some(row) = self.row_of(path) {
            self.cursor.at = row;
        }
    }

    pub fn toggle_mark(&mut self) {
        if self.marks.is_empty() {
            self.are_marked_wholesale = false;
        }
        let Some(path) = self.current().map(|level| level.path.clone()) else { return };
        if self.marks.contains(&path) {
            self.marks.remove(&path);
        } else {
            self.marks.insert(path);
        }
    }

    pub fn mark_all_shown(&mut self) {
        let paths: Vec<_> = self.shown.iter().map(|&index| self.level(index).path.clone()).collect();
        self.marks.extend(paths);
        self.are_marked_wholesale = true;
    }
}
