//! From what the user typed to one level.

use std::ffi::OsStr;
use std::path::Path;

use rayon::prelude::*;

use super::fit::{Fit, Names, ambiguous, best_fits};
use super::{Gone, Level, Library, Target, absolute};
use crate::base::error::{Error, Result};
use crate::base::text::{self, fold};
use crate::history::Store;
use crate::level::{Called, Namesakes};

impl Level {
    fn names(&self) -> Names<'_> {
        Names { folder: self.os_folder(), id: self.id.as_ref(), name: &self.card().name }
    }
}

impl Gone {
    /// The deleted level that `typed` names. Of several that had one folder, the one that has `snapshot`, or else the
    /// last.
    pub fn pick(typed: &OsStr, snapshot: Option<&OsStr>, all: &[Self]) -> Result<Option<Self>> {
        let Some((_, fitting)) = best_fits(typed, all, Self::names) else { return Ok(None) };
        let has_it = |gone: &&&Self| {
            snapshot.is_some_and(|id| gone.snapshots.iter().chain(&gone.versions).any(|own| *own.id() == *id))
        };
        if let Some(gone) = fitting.iter().find(has_it) {
            return Ok(Some((*gone).clone()));
        }
        let first = fitting[0];
        // Nothing but a snapshot tells levels apart that have no id.
        if fitting[1..].iter().all(|other| other.owner.folder == first.owner.folder && other.owner.id.is_none()) {
            return Ok(Some(first.clone()));
        }
        let described: Vec<_> = fitting.iter().map(|gone| gone.names()).collect();
        Err(ambiguous(
            typed,
            &described,
            "Name one by its folder or its id; to see them, run: levelkeep history --deleted",
        ))
    }
}

impl Library {
    /// Finds the levels whose name or folder would fit another too.
    pub(super) fn note_namesakes(&mut self) {
        let hash = |word: &str| xxhash_rust::xxh3::xxh3_64(word.trim().as_bytes());
        let words = |level: &Level| [hash(&level.name()), hash(&level.last_name())];
        let words: Vec<_> = self.levels.par_iter().with_min_len(256).map(words).collect();
        let mut counts = foldhash::HashMap::<u64, u32>::default();
        counts.reserve(2 * words.len());
        for [name, folder] in &words {
            *counts.entry(*name).or_default() += 1;
            *counts.entry(*folder).or_default() += u32::from(folder != name);
        }
        for (level, [name, folder]) in self.levels.iter_mut().zip(&words) {
            level.namesakes = Namesakes { by_name: counts[name] > 1, by_folder: counts[folder] > 1 };
        }
    }

    pub(super) fn note_former_names(&mut self) {
        let former_name = |(index, level): (usize, &Level)| {
            if !level.card().name.is_empty() || level.kind().id_of_folder(&level.last_name()).is_none() {
                return None;
            }
            let history = self.all_history_of(&level.owner()).ok()?;
            let mut names = history.iter().filter(|one| one.is_own()).map(|one| one.provenance().name);
            Some((index, names.find(|name| !name.is_empty() && *name != level.last_name())?))
        };
        let found: Vec<_> = self.levels.iter().enumerate().filter_map(former_name).collect();
        for (index, name) in found {
            self.levels[index].former_name = Some(name);
        }
    }

    /// A deleted level goes by its name, unless one that is here has that.
    pub fn called(&self, gone: &Gone) -> Called {
        let by_name = self.levels.iter().any(|level| level.name() == gone.name);
        Called::new(&gone.name, &gone.folder(), Namesakes { by_name, by_folder: false })
    }
    /// The level that a folder's name, a path, an id or its start, or a display name stands for.
    pub fn find(&self, typed: &OsStr) -> Result<Option<&Level>> {
        let Some((_, fitting)) = best_fits(typed, &self.levels, Level::names) else { return Ok(self.by_path(typed)) };
        if let [only] = fitting[..] {
            return Ok(Some(only));
        }
        let example = fitting.iter().find(|level| *level.os_folder() == *typed).unwrap_or(&fitting[0]);
        let way_out = format!(
            "Name one by its folder and a slash, as in {}",
            text::shell_word(&format!("{}/", example.folder()))
        );
        Err(ambiguous(typed, &fitting.iter().map(|level| level.names()).collect::<Vec<_>>(), &way_out))
    }

    fn by_path(&self, typed: &OsStr) -> Option<&Level> {
        if typed.is_empty() {
            return None;
        }
        let path = [Path::new(typed).to_owned(), self.root.path.join(typed), self.root.levels.join(typed)]
            .into_iter()
            .find(|path| path.exists())?;
        let (path, is_folder) = (absolute(&path).ok()?, path.is_dir());
        let folder = if is_folder || self.level_at(&path).is_some() { path } else { path.parent()?.to_owned() };
        let is_same = |level: &&Level| same_file::is_same_file(&level.path, &folder).unwrap_or(false);
        folder.ancestors().find_map(|above| self.level_at(above)).or_else(|| self.levels.iter().find(is_same))
    }

    /// A level that is here comes first, unless the word is only the start of its id.
    fn live_or_gone(&self, typed: &OsStr, snapshot: Option<&OsStr>, store: &Store) -> Result<Target> {
        let live = || Ok(Target::Level(self.level(typed)?.path.clone()));
        let live_fit = best_fits(typed, &self.levels, Level::names).map(|(fit, _)| fit);
        if live_fit.is_some_and(|fit| fit < Fit::StartOfId) || self.by_path(typed).is_some() {
            return live();
        }
        let all = self.gone(store)?;
        let gone_fit = best_fits(typed, &all, Gone::names).map(|(fit, _)| fit);
        if (live_fit.is_none() || gone_fit.is_some_and(|fit| fit < Fit::StartOfId))
            && let Some(gone) = Gone::pick(typed, snapshot, &all)?
        {
            return Ok(Target::Gone(gone));
        }
        live()
    }

    /// Like [`Library::find`], but no match is an error that suggests the nearest.
    pub fn level(&self, typed: &OsStr) -> Result<&Level> {
        self.find(typed)?.ok_or_else(|| self.no_such_level(typed))
    }

    /// The level that was named, or else the one that the root's path selected.
    pub fn named_or_selected(&self, typed: Option<&OsStr>) -> Result<&Level> {
        if let Some(typed) = typed {
            return self.level(typed);
        }
        let selected = self.root.selected.as_deref().and_then(|path| self.level_at(path));
        selected.ok_or_else(|| Error::usage("name a level. To see them all, run: levelkeep list"))
    }

    /// Like [`Library::named_or_selected`], but it may survive only as snapshots in `store`.
    pub fn target(&self, typed: Option<&OsStr>, snapshot: Option<&OsStr>, store: &Store) -> Result<Target> {
        match typed {
            Some(typed) => self.live_or_gone(typed, snapshot, store),
            None => Ok(Target::Level(self.named_or_selected(None)?.path.clone())),
        }
    }

    /// A level that survives only as snapshots, even if one that is here has its name.
    pub fn deleted(&self, typed: &OsStr, snapshot: Option<&OsStr>, store: &Store) -> Result<Target> {
        match Gone::pick(typed, snapshot, &self.gone(store)?)? {
            Some(gone) => Ok(Target::Gone(gone)),
            None => Err(Error::usage(format!(
                "there is no deleted level \"{}\". Run: levelkeep history --deleted",
                typed.display()
            ))),
        }
    }

    fn no_such_level(&self, typed: &OsStr) -> Error {
        let typed = typed.to_string_lossy();
        let likeness = |name: &str| strsim::jaro_winkler(&fold(name), &fold(&typed));
        let scored = self.levels.iter().map(|level| (likeness(&level.folder()).max(likeness(&level.name())), level));
        let hint = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((likeness, nearest)) if likeness > 0.7 => {
                format!("Did you mean {}?", nearest.called().word)
            }
            Some(_) => "Run: levelkeep list".to_owned(),
            None => self.why_empty().to_string(),
        };
        Error::usage(format!("there is no level \"{typed}\" in {}. {hint}", self.root.levels.display()))
    }
}
