//! How well a typed word fits what something is called.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use crate::base::error::Error;
use crate::base::text::{self, fold};
use crate::level::LevelId;

/// What something can be called by.
pub(super) struct Names<'a> {
    /// Its path from the folder of levels.
    pub folder: Cow<'a, OsStr>,
    pub id: Option<&'a LevelId>,
    pub name: &'a str,
}

impl Names<'_> {
    fn fit(&self, typed: &OsStr) -> Option<Fit> {
        let text = typed.to_string_lossy();
        let folder = text.trim_end_matches(['/', std::path::MAIN_SEPARATOR]);
        let bare = |id: &str| id.replace('-', "").to_lowercase();
        let own = Path::new(&self.folder);
        let last_name = own.file_name().unwrap_or_default();
        if folder.is_empty() {
            None
        } else if own == Path::new(typed) || last_name == typed || last_name == folder || self.name == text {
            Some(Fit::Exact)
        } else if self.id.is_some() && self.id == LevelId::new(&text).as_ref() {
            Some(Fit::Id)
        } else if fold(self.name) == fold(&text)
            || [text::slashed(own), text::file_name(own).into()].iter().any(|own| fold(own) == fold(folder))
        {
            Some(Fit::OtherCase)
        } else {
            // An id that is a name would make every start of that name match, and a slip pick a level.
            let id = self.id.filter(|id| id.guid().is_some() || last_name != id.as_str())?;
            (!bare(&text).is_empty() && bare(id.as_str()).starts_with(&bare(&text))).then_some(Fit::StartOfId)
        }
    }
}

/// How well a word fits, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Its folder or its name. A word that is one level's folder and another's name fits both.
    Exact,
    /// This comes second, so that of two levels with one id, the one in a folder of that name can be named.
    Id,
    OtherCase,
    StartOfId,
}

/// Those of `candidates` that `typed` fits best, and how well.
pub fn best_fits<'a, T>(
    typed: &OsStr,
    candidates: &'a [T],
    names: impl Fn(&'a T) -> Names<'a>,
) -> Option<(Fit, Vec<&'a T>)> {
    let fits: Vec<_> = candidates.iter().filter_map(|one| Some((names(one).fit(typed)?, one))).collect();
    let best = fits.iter().map(|(fit, _)| *fit).min()?;
    let mut fitting: Vec<_> = fits.into_iter().filter(|(fit, _)| *fit == best).map(|(_, one)| one).collect();
    // A whole path is the one way to name a level at the top that shares its name with one further down.
    let has_that_path = |one: &&'a T| Path::new(&names(one).folder) == Path::new(typed);
    if fitting.iter().any(has_that_path) {
        fitting.retain(|one| has_that_path(one) || Path::new(&names(one).folder).iter().count() == 1);
    }
    Some((best, fitting))
}

pub fn ambiguous(typed: &OsStr, several: &[Names], way_out: &str) -> Error {
    let listed: Vec<_> = several.iter().map(|one| format!("{} ({})", one.folder.display(), one.name)).collect();
    Error::usage(format!("\"{}\" could mean {}. {way_out}", typed.display(), text::some_of(&listed, 10)))
}
