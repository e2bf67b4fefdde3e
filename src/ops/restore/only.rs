//! Which parts of a snapshot to bring back.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use crate::base::text;
use crate::level::Difference;
use crate::level::difference::How;
use crate::level::parts::Wanted;
use crate::ops::steps::combining::Names;

#[derive(Clone, Debug)]
pub struct Only {
    /// As it was typed.
    pub word: String,
    what: What,
}

#[derive(Clone, Debug)]
enum What {
    Object(String),
    Name(GlobMatcher),
    Time(f64, f64),
    File(GlobMatcher),
    Removed,
    /// One row of a diff, by its handle.
    Part(String),
}

/// "72", "1:12" or "1:12.5".
fn seconds(text: &str) -> Option<f64> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    text.split(':').try_fold(0.0, |minutes, part| Some(minutes * 60.0 + number(part)?))
}

fn glob(pattern: &str) -> Result<GlobMatcher, String> {
    let glob = GlobBuilder::new(pattern).case_insensitive(true).backslash_escape(false).build();
    Ok(glob.map_err(|error| error.kind().to_string())?.compile_matcher())
}

impl Only {
    pub fn parse(word: &str) -> Result<Self, String> {
        let what = match word.split_once(':') {
            None if word == "removed" => What::Removed,
            Some(("object", id)) if !id.is_empty() => What::Object(id.to_owned()),
            Some(("name", pattern)) if !pattern.is_empty() => What::Name(glob(&text::fold(pattern))?),
            Some(("file", path)) if !path.is_empty() => {
                What::File(glob(path.replace('\\', "/").trim_start_matches("./"))?)
            }
            Some(("part", handle)) => What::Part(handle.to_owned()),
            Some(("time", stretch)) => {
                let ends = stretch.split_once('-').and_then(|(from, to)| seconds(from).zip(seconds(to)));
                let (from, to) =
                    ends.filter(|(from, to)| from <= to).ok_or("give a start and a later end, as in time:1:12-1:20")?;
                What::Time(from, to)
            }
            _ => return Err("give object:ID, name:GLOB, time:FROM-TO, file:PATH or removed".into()),
        };
        Ok(Self { word: word.to_owned(), what })
    }

    pub fn of_row(row: &Difference) -> Self {
        Self { word: row.says(), what: What::Part(row.handle()) }
    }

    /// Whether it names this file of the level, as a whole.
    pub(super) fn wants_file(&self, file: &Path, is_in_a_project: bool) -> bool {
        let name = text::file_name(file);
        let stem = Names::stem(&name);
        match &self.what {
            What::File(pattern) => {
                let is_it =
                    |path: &Path| pattern.is_match(text::slashed(path)) || pattern.glob().glob() == text::slashed(path);
                file.ancestors().any(is_it)
            }
            What::Object(id) => is_in_a_project && stem == id,
            What::Name(pattern) => is_in_a_project && pattern.is_match(text::fold(stem)),
            _ => false,
        }
    }

    /// Of a row of the diff from the snapshot to the level. A row that is named by its handle is not found here.
    pub(super) fn wants(&self, row: &Difference) -> Wanted {
        let is_wanted = match &self.what {
            _ if row.change == How::Added => false,
            What::Removed => (row.change == How::Removed && row.group != "metadata") || row.is_another_thing(),
            What::Object(id) => {
                let is_numbered_apart = row.group != Difference::OBJECT
                    && row.own_id.as_ref().is_some_and(|own| own.parse::<u64>().is_ok());
                row.whole.is_some() && !is_numbered_apart && (row.id == *id || row.own_id.as_ref() == Some(id))
            }
            What::Name(pattern) => {
                let today = Some(&row.name).filter(|_| !row.is_another_thing());
                let is_it =
                    |name: &String| pattern.is_match(text::fold(name)) || pattern.glob().glob() == text::fold(name);
                today.into_iter().chain(&row.former_name).any(|name| !name.is_empty() && is_it(name))
            }
            What::Time(from, to) => row.when.is_some_and(|when| when.from <= *to && when.to >= *from),
            What::File(_) | What::Part(_) => false,
        };
        if is_wanted { Wanted::Thing } else { Wanted::No }
    }

    pub(super) fn handle(&self) -> Option<&str> {
        if let What::Part(handle) = &self.what { Some(handle) } else { None }
    }

    /// Whether it is a mistake if the snapshot has nothing of the sort. `all` is everything that it has.
    pub(super) fn is_in_none_of(&self, all: &[Difference]) -> bool {
        matches!(self.what, What::Object(_) | What::Name(_) | What::File(_))
            && all.iter().all(|row| self.wants(row) == Wanted::No)
    }
}
