//! Writing a result outside the root: it gets its name only once it is whole and checked.

use std::path::Path;

use super::own_files::STAGING_PREFIX;
use super::{Expectation, Progress, Publication, Published, stage, sys};
use crate::base::error::{IoContext, Result};

pub fn publish(publication: &Publication, sources: &[Expectation], progress: &Progress) -> Result<()> {
    let path = &publication.path;
    let staged = path.with_file_name(format!("{STAGING_PREFIX}{}", uuid::Uuid::new_v4().simple()));
    if let Err(error) = stage_and_name(publication, &staged, sources, progress) {
        sys::remove(&staged)?;
        // Packing reports being cancelled as a failure to write.
        progress.go_on()?;
        return Err(error);
    }
    path.parent().map_or(Ok(()), sys::sync_folder)
}

fn stage_and_name(
    publication: &Publication,
    staged: &Path,
    sources: &[Expectation],
    progress: &Progress,
) -> Result<()> {
    let Publication { path, replaces, content, .. } = publication;
    make(content, staged, path, progress)?;
    progress.go_on()?;
    let target = match replaces {
        Some(stamp) => Expectation::Stamp(path.clone(), *stamp),
        None => Expectation::Absent(path.clone()),
    };
    for expectation in sources.iter().chain([&target]) {
        expectation.confirm()?;
    }
    if path.is_dir() {
        sys::remove_if_empty(path)?;
    }
    if replaces.is_some() {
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
