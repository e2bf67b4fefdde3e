//! `duplicates`: levels with the same content whatever their id, name or format, and near copies.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::diff;
use super::edition::{Edition, Reach, prints_of_text};
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::text;
use crate::disk::Progress;
use crate::disk::look::Hash;
use crate::level::parts::Prints;
use crate::level::parts::prints::{keyed, mixed};
use crate::level::{Depth, Role};
use crate::library::{Level, Library};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// In all but their metadata and their format: their other files are equal too.
    Same,
    /// Each shares nine tenths of its parts with another of them.
    Near,
}

pub struct Group {
    pub relation: Relation,
    /// The newest first.
    pub members: Vec<Member>,
}

pub struct Member {
    pub path: PathBuf,
    pub folder: String,
    pub name: String,
    pub modified: Option<Time>,
    pub parts: usize,
    /// How many of those no other in its group has.
    pub own_parts: usize,
    /// Likewise, of its other files.
    pub own_files: Vec<String>,
    /// What keeping only the first of the group would lose. Two that share a part do not own it, yet it may be here.
    pub parts_not_in_first: usize,
    pub files_not_in_first: Vec<String>,
}

#[derive(Default)]
pub struct Duplicates {
    pub groups: Vec<Group>,
    /// The folders of those that do not load, or are locked.
    pub unread: Vec<String>,
}

struct Summary<'a> {
    level: &'a Level,
    /// Sorted.
    parts: Vec<u64>,
    whole: u64,
}

pub fn find(library: &Library, progress: &Progress) -> Result<Duplicates> {
    progress.start(library.levels.len() as u64);
    let read = |level| {
        progress.go_on()?;
        let summary = summary_of(library, level);
        progress.advance(1);
        Ok(summary.ok_or_else(|| Level::folder(level).into_owned()))
    };
    let mut found = Duplicates::default();
    let mut summaries = Vec::new();
    for summary in library.levels.par_iter().map(read).collect::<Result<Vec<_>>>()? {
        match summary {
            Ok(summary) => summaries.push(summary),
            Err(folder) => found.unread.push(folder),
        }
    }
    let families = families(&summaries);
    found.groups = families.par_iter().flat_map_iter(|family| groups_in(family)).collect();
    found.groups.sort_by(|a, b| (a.relation, &a.members[0].folder).cmp(&(b.relation, &b.members[0].folder)));
    Ok(found)
}

fn summary_of<'a>(library: &Library, listed: &'a Level) -> Option<Summary<'a>> {
    let kind = listed.kind();
    let mut prints = Prints::default();
    if kind.layout.has(Role::Level) {
        let level = listed.read_again(Depth::Whole, &library.root.keyring.all(), || kind);
        let file = level.reading.file(Role::Level)?;
        let content = file.content.as_ref()?;
        prints = level.kind().scheme.prints(Role::Level, content);
        // Keys that its format does not have are in no print.
        for (path, file) in level.reading.companions().filter_map(|(path, document)| Some((path, document.file()?))) {
            prints.add(&text::file_name(path), prints_of_text(file.bytes().ok()?));
        }
        if content.encoded().is_some_and(|document| document.obstacle().is_some()) {
            prints.whole = keyed(&file.hash?.to_string(), prints.whole);
        }
    } else {
        let edition = Edition::of_level(library, listed, Reach::Texts).ok()?;
        for (path, file) in edition.files.iter().filter(|(path, _)| diff::role_of(kind, path) == Role::Data) {
            prints.add(&text::slashed(path), prints_of_text(file.bytes().ok()?.into_owned()));
        }
    }
    let seed = keyed(kind.name, 0);
    let mut parts: Vec<_> = prints.parts.iter().map(|print| print.content ^ seed).collect();
    parts.sort_unstable();
    Some(Summary { level: listed, parts, whole: mixed(prints.whole, seed) })
}

/// How many of its parts a near copy may lack.
fn leeway(parts: usize) -> usize {
    parts / 10
}

fn are_near(one: &[u64], other: &[u64]) -> bool {
    let (longer, shorter) = if one.len() < other.len() { (other, one) } else { (one, other) };
    let mut rest = shorter.iter().peekable();
    let is_lacking = |part: &&u64| {
        while rest.next_if(|own| own < part).is_some() {}
        rest.next_if_eq(part).is_none()
    };
    !longer.is_empty() && longer.iter().filter(is_lacking).nth(leeway(longer.len())).is_none()
}

/// The levels that are equal or near to each other, or to a third that is.
fn families<'s, 'a>(summaries: &'s [Summary<'a>]) -> Vec<Vec<&'s Summary<'a>>> {
    let mut family: Vec<_> = (0..summaries.len()).collect();
    let mut first_with = HashMap::default();
    let mut holders = HashMap::<u64, Vec<usize>>::default();
    let mut compared_with = vec![usize::MAX; summaries.len()];
    for (at, summary) in summaries.iter().enumerate() {
        let first = *first_with.entry(summary.whole).or_insert(at);
        if first != at {
            family[at] = first;
            continue;
        }
        // Two that are near share one of their lowest hashes, so only those that do are compared.
        for part in summary.parts.iter().take(leeway(summary.parts.len()) + 1) {
            let earlier = holders.entry(*part).or_default();
            for &other in earlier.iter() {
                if std::mem::replace(&mut compared_with[other], at) == at {
                    continue;
                }
                let (own, others) = (head_of(&mut family, at), head_of(&mut family, other));
                if own != others && are_near(&summary.parts, &summaries[other].parts) {
                    family[own] = others;
                }
            }
            earlier.push(at);
        }
    }
    let mut families = BTreeMap::<usize, Vec<_>>::new();
    for (at, summary) in summaries.iter().enumerate() {
        families.entry(head_of(&mut family, at)).or_default().push(summary);
    }
    families.into_values().filter(|family| family.len() > 1).collect()
}

fn head_of(family: &mut [usize], mut at: usize) -> usize {
    while family[at] != at {
        family[at] = family[family[at]];
        at = family[at];
    }
    at
}

type Media = BTreeMap<String, Hash>;

/// A group for each set of equal ones; and, unless that is all of them, one of the whole family.
fn groups_in(family: &[&Summary]) -> Vec<Group> {
    let with_media = |summary: &&'_ Summary| {
        let mut edition = Edition::empty("", summary.level.kind(), Reach::Everything);
        // What cannot be read is not known to be the same.
        let is_read = edition.add_folder(&summary.level.path, &[]).is_ok();
        let unread = (!is_read).then(|| (summary.level.folder().into_owned(), Hash::of(&[])));
        edition.media().into_iter().chain(unread).collect::<Media>()
    };

    let media: Vec<_> = family.par_iter().map(with_media).collect();
    let all: Vec<_> = family.iter().copied().zip(&media).collect();
    let mut equal = HashMap::<_, Vec<_>>::default();
    for one @ (summary, media) in &all {
        equal.entry((summary.whole, *media)).or_default().push(*one);
    }
    let mut groups: Vec<_> =
        equal.values().filter(|same| same.len() > 1).map(|same| group(Relation::Same, same)).collect();
    // Two that are empty but for their songs have nothing in common.
    if equal.len() > 1 && !family[0].parts.is_empty() {
        groups.push(group(Relation::Near, &all));
    }
    groups
}

fn group(relation: Relation, all: &[(&Summary, &Media)]) -> Group {
    let mut holders_of_part = HashMap::<u64, usize>::default();
    let mut holders_of_file = HashMap::<(&String, &Hash), usize>::default();
    for (summary, media) in all.iter().filter(|_| relation == Relation::Near) {
        for equal in summary.parts.chunk_by(|a, b| a == b) {
            *holders_of_part.entry(equal[0]).or_default() += 1;
        }
        for file in *media {
            *holders_of_file.entry(file).or_default() += 1;
        }
    }
    let mut all = all.to_vec();
    all.sort_by_cached_key(|(summary, _)| (Reverse(summary.level.modified()), summary.level.folder().into_owned()));
    let (first, first_media) = all[0];
    let member = |(Summary { level, parts, .. }, media): &(&Summary, &Media)| Member {
        path: level.path.clone(),
        folder: level.folder().into_owned(),
        name: level.name().into_owned(),
        modified: level.modified(),
        parts: parts.len(),
        own_parts: parts.iter().filter(|part| holders_of_part.get(part) == Some(&1)).count(),
        own_files: names_where(media, |file| holders_of_file.get(&file) == Some(&1)),
        parts_not_in_first: parts.iter().filter(|part| first.parts.binary_search(part).is_err()).count(),
        files_not_in_first: names_where(media, |(name, hash)| first_media.get(name) != Some(hash)),
    };
    Group { relation, members: all.iter().map(member).collect() }
}

fn names_where<'a>(media: &'a Media, is_wanted: impl Fn((&'a String, &'a Hash)) -> bool) -> Vec<String> {
    media.iter().filter(|file| is_wanted(*file)).map(|(name, _)| name.clone()).collect()
}
