//! Writes new files and trees under their staging names, syncs them and reads them back.

use std::collections::HashMap;
use std::fs::Permissions;
use std::path::Path;

use rayon::prelude::*;

use super::look::{self, Hash, Stamp};
use super::tree::{Item, Origin, Shape, TreeEntry};
use super::waiting::side_by_side;
use super::{Producer, Product, Progress, changed_meanwhile, sys};
use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, platform};

/// Makes the file `staged`. `permissions` are those of the file that it will replace.
pub fn file(producer: &Producer, staged: &Path, permissions: Option<Permissions>, progress: &Progress) -> Result<Hash> {
    match producer {
        Producer::Copy { from, hash } => {
            let source = look::regular_file(from).doing("read", from)?;
            let copied = copy(from, staged, *hash, progress)?.ok_or_else(|| changed_meanwhile(from))?;
            sys::finish(
                staged,
                source.modified().ok(),
                permissions.or(Some(platform::writable(source.permissions()))),
            )?;
            Ok(copied)
        }
        Producer::Make(make) => {
            let Product { bytes, check } = make()?;
            let written = Hash::of(&bytes);
            let size = bytes.len() as u64;
            sys::create(staged, &bytes)?;
            // Reading back takes as much memory again.
            drop(bytes);
            let read_back = look::read(staged, size).doing("read back", staged)?;
            if Hash::of(&read_back) != written {
                return Err(Error::refused(format!(
                    "{} did not read back as written. Check the disk",
                    staged.display()
                )));
            }
            let (synced, checked) = rayon::join(|| sys::finish(staged, None, permissions), || check(&read_back));
            synced.and(checked).map(|()| written)
        }
    }
}

/// The copy's hash, or `None` if it is not `expected` (by default, the hash of the source).
fn copy(from: &Path, to: &Path, expected: Option<Hash>, progress: &Progress) -> Result<Option<Hash>> {
    let expected = match expected {
        Some(hash) => hash,
        None => Hash::of_file(from).doing("read", from)?,
    };
    sys::copy(from, to, progress)?;
    Ok(Some(Hash::of_file(to).doing("read back", to)?).filter(|copied| *copied == expected))
}

/// Makes the tree `staged`, and returns its entries with their hashes.
pub fn tree(items: &[Item], staged: &Path, spool: Option<&Path>, progress: &Progress) -> Result<Vec<TreeEntry>> {
    // One sync for each of thousands of small files takes seconds. One for the whole disk waits for other programs' data too.
    const MANY: usize = 200;
    let syncs_at_the_end = platform::SYNCS_A_FILE_SYSTEM && items.len() > MANY;
    let finish: Finish = if syncs_at_the_end {
        |path, time, permissions| sys::set_attributes(path, time, permissions).map(drop)
    } else {
        sys::finish
    };
    let folders = || items.iter().filter(|item| item.entry.shape == Shape::Folder);
    refuse_names_that_clash(items, staged)?;
    for folder in folders() {
        sys::create_folder(&folder.entry.path.under(staged))?;
    }
    let make = |items: &[(usize, &Item)]| -> Result<Vec<(usize, Made)>> {
        let made = items.par_iter().map(|(index, item)| {
            progress.go_on()?;
            Ok((*index, entry(item, &item.entry.path.under(staged), spool, finish, progress)?))
        });
        made.collect()
    };
    let finish_copies = |made: &[(usize, Made)]| -> Result<()> {
        let copies: Vec<_> = made.iter().filter(|(_, made)| matches!(made, Made::Copied(_))).collect();
        let finish_copy = |(_, Made::Copied(entry) | Made::Finished(entry)): &&(usize, Made)| {
            finish(&entry.path.under(staged), Some(entry.stamp.modified), entry.permissions.clone())
        };
        side_by_side(&copies, finish_copy).into_iter().collect()
    };
    // The disk writes the new files while the processor compares those that may be shared.
    let (shared, new): (Vec<_>, Vec<_>) =
        items.iter().enumerate().partition(|(_, item)| matches!(item.origin, Origin::Shared { .. }));
    let mut made = make(&new)?;
    let (finished, compared) = std::thread::scope(|scope| {
        let syncing = scope.spawn(|| finish_copies(&made));
        let compared = make(&shared);
        (syncing.join().expect("syncing does not panic"), compared)
    });
    let compared = finished.and(compared)?;
    finish_copies(&compared)?;
    made.extend(compared);
    made.sort_by_key(|(index, _)| *index);
    let entries = made.into_iter().map(|(_, Made::Copied(entry) | Made::Finished(entry))| entry).collect();
    // Children first: filling a folder changes its time, and may need permissions that it will not keep.
    for Item { entry, origin } in folders().rev() {
        let modified = if matches!(origin, Origin::Fresh) { None } else { Some(entry.stamp.modified) };
        let path = entry.path.under(staged);
        finish(&path, modified, entry.permissions.clone())?;
    }
    if syncs_at_the_end {
        sys::sync_file_system(staged)?;
    }
    Ok(entries)
}

/// Where letter case tells no names apart, one of `Hit.wav` and `hit.wav` would overwrite the other.
fn refuse_names_that_clash(items: &[Item], staged: &Path) -> Result<()> {
    let mut spellings = HashMap::new();
    for path in items.iter().map(|item| item.entry.path.as_path()) {
        let Some(first) = spellings.insert(names::canonical(path.as_os_str()), path) else { continue };
        let [one, other] = [first, path].map(|path| staged.join(path.file_name().unwrap_or_default()));
        if one == other {
            continue;
        }
        sys::create_folder(staged)?;
        sys::create(&one, &[])?;
        let clashes = look::is_taken(&other).doing("read", &other)?;
        sys::remove(staged)?;
        if clashes {
            return Err(Error::refused(format!(
                "{} and {} are one name on that disk, so it cannot hold both. Rename one of them",
                first.display(),
                path.display()
            )));
        }
    }
    Ok(())
}

/// Tries a link from one of the files in `staged` to the free name `probe`. `None` if there is no file.
pub fn has_hard_links(entries: &[TreeEntry], staged: &Path, probe: &Path) -> Result<Option<bool>> {
    let Some(file) = entries.iter().find(|entry| entry.shape == Shape::File) else { return Ok(None) };
    let is_linked = sys::hard_link(&file.path.under(staged), probe).is_ok();
    sys::remove(probe).map(|()| Some(is_linked))
}

type Finish = fn(&Path, Option<std::time::SystemTime>, Option<Permissions>) -> Result<()>;

enum Made {
    Finished(TreeEntry),
    /// It still needs its attributes and its sync, which would hold up a thread that could be hashing.
    Copied(TreeEntry),
}

fn entry(item: &Item, to: &Path, spool: Option<&Path>, finish: Finish, progress: &Progress) -> Result<Made> {
    let entry = item.entry.clone();
    let source = match (&entry.shape, &item.origin) {
        (Shape::Link(target), Origin::Copy(like)) => {
            return sys::symlink(target, to, like).map(|()| Made::Finished(entry));
        }
        (Shape::Folder | Shape::Link(_), _) | (_, Origin::Fresh) => return Ok(Made::Finished(entry)),
        (_, Origin::Made(producer)) => {
            let hash = Some(file(producer, to, None, progress)?);
            return Ok(Made::Finished(TreeEntry {
                hash,
                stamp: Stamp::of(&to.metadata().doing("read back", to)?),
                ..entry
            }));
        }
        (_, Origin::Shared { source, twin, hash }) => {
            // Both are read: a file can change and keep its size and time, and the earlier copy can rot.
            let is_equal = Hash::of_equal_files(source, twin).is_ok_and(|found| found == Some(*hash));
            // Any failure here only means that this file is copied instead.
            if is_equal && sys::hard_link(twin, to).is_ok() {
                progress.advance(entry.stamp.size);
                return Ok(Made::Finished(TreeEntry { hash: Some(*hash), ..entry }));
            }
            source
        }
        (_, Origin::Spooled(number)) => {
            sys::rename(&spool.expect("a step before has spooled").join(number.to_string()), to)?;
            let (synced, hash) = rayon::join(|| finish(to, Some(entry.stamp.modified), None), || Hash::of_file(to));
            let is_as_planned = Some(synced.and(hash.doing("read back", to))?) == entry.hash;
            return if is_as_planned {
                Ok(Made::Finished(entry))
            } else {
                Err(changed_meanwhile("the archive".as_ref()))
            };
        }
        (_, Origin::Copy(source)) => source,
    };
    let hash = copy(source, to, entry.hash, progress)?.ok_or_else(|| changed_meanwhile(source))?;
    Ok(Made::Copied(TreeEntry { hash: Some(hash), ..entry }))
}

/// Makes the folder `staged`, with a file for each that `feed` gives, named by its number.
pub fn spool(feed: &super::plan::Feed, staged: &Path, progress: &Progress) -> Result<()> {
    sys::create_folder(staged)?;
    let mut buffer = vec![0; 1 << 18];
    feed(&mut |number, source| {
        let path = staged.join(number.to_string());
        let mut file = sys::create(&path, &[])?;
        while let length @ 1.. = source.read(&mut buffer).doing("unpack", &path)? {
            sys::append(&mut file, &path, &buffer[..length])?;
            progress.advance(length as u64);
            progress.go_on()?;
        }
        Ok(())
    })
}

/// Writes files, each with a path, its bytes and perhaps a time, into a folder that holds nothing yet.
pub fn unpack(folder: &Path, files: &[(&Path, &[u8], Option<std::time::SystemTime>)]) -> Result<()> {
    files.par_iter().try_for_each(|(path, bytes, modified)| {
        let path = folder.join(path);
        if let Some(parent) = path.parent() {
            sys::create_folders(parent)?;
        }
        sys::create(&path, bytes)?;
        sys::finish(&path, *modified, None)
    })
}
