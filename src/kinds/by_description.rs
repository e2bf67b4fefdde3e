//! Telling the levels of described kinds. What a built-in kind can call its own is never one.

use std::cell::LazyCell;
use std::path::Path;

use super::all;
use crate::codec::{Format, holds_no_data};
use crate::disk::look;
use crate::level::described::{Described, Verdict};
use crate::level::{Claim, Kind, Site, pair, single};

pub fn folder_kinds() -> impl Iterator<Item = (&'static Kind, &'static Described)> {
    all().filter(|kind| !kind.layout.has_ending()).filter_map(|kind| Some((kind, kind.layout.described()?)))
}

pub fn file_kinds() -> impl Iterator<Item = (&'static Kind, &'static Described)> {
    all().filter(|kind| kind.layout.has_ending()).filter_map(|kind| Some((kind, kind.layout.described()?)))
}

/// The described kind that a folder is a level of.
pub fn described_at(site: &Site) -> Option<&'static Kind> {
    if site.is_file || pair::is_whole_at(site) {
        return None;
    }
    folder_kinds().find(|(_, described)| described.claims_folder(site)).map(|(kind, _)| kind)
}

/// For a folder that has lost the file which made it a level: the kind of the game's copies in it.
pub fn by_own_copies(site: &Site) -> Option<&'static Kind> {
    folder_kinds().find(|(_, described)| described.has_copies_at(site)).map(|(kind, _)| kind)
}

/// Whether the one document at `site` is a map of its own, which only happens to be called like a level file.
pub fn is_a_map_alone(site: &Site) -> bool {
    pair::lone_level_file(site).and_then(|file| kind_of_file(&file)).is_some_and(|kind| !kind.has_defaults())
}

/// The kind of level that a file is, by its name and by what it holds.
pub fn kind_of_file(path: &Path) -> Option<&'static Kind> {
    kind_of_copy(path, path)
}

/// Like [`kind_of_file`], for a `copy` of the file called `name`.
pub fn kind_of_copy(name: &Path, copy: &Path) -> Option<&'static Kind> {
    by_content(name, || look::start_of(copy, single::GLANCE).unwrap_or_default(), |described| described.judge(copy))
}

/// Like [`kind_of_file`], for bytes that are at hand.
pub fn kind_of_content(name: &Path, bytes: &[u8]) -> Option<&'static Kind> {
    let start = || bytes[..bytes.len().min(single::GLANCE as usize)].to_vec();
    by_content(name, start, |described| described.judge_bytes(bytes))
}

fn by_content(
    name: &Path,
    start: impl FnOnce() -> Vec<u8>,
    judge: impl Fn(&Described) -> Verdict,
) -> Option<&'static Kind> {
    let ending = name.extension()?;
    // Any program's files end in `.json`, so there the content must say so.
    let is_json = ending.eq_ignore_ascii_case(Format::Json.extension());
    let start = LazyCell::new(start);
    let has_the_ending = |kind: &&Kind| kind.layout.endings().iter().any(|own| ending.eq_ignore_ascii_case(own));
    let built_in = all()
        .filter(|kind| kind.layout.described().is_none())
        .find(has_the_ending)
        .filter(|kind| !is_json || kind.codec.claim(&start) > Claim::None);
    for (kind, described) in file_kinds().filter(|(_, described)| described.names_file(name)) {
        if built_in.is_some() && !(is_json && described.test.has_signs(&start)) {
            continue;
        }
        let may_be_what_is_left = || Format::of(&start) == Some(Format::Json) || holds_no_data(&start);
        match judge(described) {
            Verdict::Passes => return Some(kind),
            Verdict::Unknown if !is_json && may_be_what_is_left() => return Some(kind),
            Verdict::Unknown | Verdict::Fails => {}
        }
    }
    built_in
}
/// Whether a level of `kind` can be the one that was once kept as the kind called `earlier`. A folder may have been
/// taken for a pair before its kind was described, and a description may be given another name.
pub fn takes_over_from(kind: &Kind, earlier: &str) -> bool {
    let was_a_guess = |earlier: &Kind| earlier.goes_by_folder() && is_called_like_a_pair(kind);
    kind.name == earlier || (kind.layout.described().is_some() && super::named(earlier).is_none_or(was_a_guess))
}

/// Whether one of its documents has the name of a pair's level file.
pub fn is_called_like_a_pair(kind: &Kind) -> bool {
    kind.layout.described().is_some_and(|described| described.is_document(pair::LEVEL_FILE.as_ref()))
}
