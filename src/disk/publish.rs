//! Writing a result outside the root: it gets its name only once it is whole and checked.

use std::path::Path;

use super::own_files::STAGING_PREFIX;
use super::{Expectation, Progress, Publication, Published, stage, sys};
use crate::base::error::{IoContext, Result};

pub fn publish(publication: &Publication, sources: &[Expectation], progress: &Progress) -> Result<()> {
    let Publication { path, replaces, content, .. } = publication;
    let staged = path.with_file_name(format!("{STAGING_PREFIX}{}", uuid::Uuid::new_v4().simple()));
    let target = replaces.map_or(Expectation::Absent(path.clone()), |stamp| Expectation::Stamp(path.clone(), stamp));
    let published = make(content, &staged, path, progress)
        .and_then(|()| progress.go_on())
        .and_then(|()| sources.iter().chain([&target]).try_for_each(Expectation::confirm))
        .and_then(|()| if path.is_dir() { sys::remove_if_empty(path) } else { Ok(()) })
        .and_then(|()| give_name(&staged, path, replaces.is_some()));
    match published {
        Ok(()) => path.parent().map_or(Ok(()), sys::sync_folder),
        Err(error) => sys::remove(&staged).and(progress.go_on()).and(Err(error)),
    }
}

fn give_name(staged: &Path, path: &Path, may_replace: bool) -> Result<()> {
    if may_replace {
        return sys::rename(staged, path);
    }
    if sys::rename_new(staged, path)? { Ok(()) } else { Err(super::changed_meanwhile(path)) }
}

fn make(content: &Published, staged: &Path, path: &Path, progress: &Progress) -> Result<()> {
    match content {
        Published::Items(items) => stage::tree(items, staged, None, progress).map(drop),
        Published::File(fill, check) => {
            let mut file = sys::create(staged, &[])?;
            fill(&mut file, progress).doing("write", path)?;
            let (synced, checked) = rayon::join(|| sys::sync(&file, path), || check(staged));
            synced.and(checked)
        }
    }
}
