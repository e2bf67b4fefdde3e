//! Every system call that changes a file. Tests make each one fail in turn.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Progress, is_staging_name};
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::platform;

/// How long another program may hold a file before a change gives up. Only Windows lets one do that.
const PATIENCE: Duration = Duration::from_secs(3);

fn once<T>(action: &'static str, path: &Path, call: impl FnOnce() -> io::Result<T>) -> Result<T> {
    #[cfg(test)]
    super::faults::gate(path).doing(action, path)?;
    call().doing(action, path)
}

/// `call` is repeated while another program holds the file.
fn call<T>(action: &'static str, path: &Path, call: impl FnMut() -> io::Result<T>) -> Result<T> {
    once(action, path, || platform::patiently(PATIENCE, platform::is_held, call))
}

/// Like [`call`], for one that takes a name away.
fn taking<T>(action: &'static str, path: &Path, call: impl FnMut() -> io::Result<T>) -> Result<T> {
    once(action, path, || platform::patiently(PATIENCE, platform::may_be_held, call))
}

fn moving<T>(from: &Path, to: &Path, call: impl FnMut() -> io::Result<T>) -> Result<T> {
    platform::step_out_of(from);
    match taking("move a file to", to, call) {
        // The name that the user knows is the one to look for among their programs.
        Err(Error::Io { source, .. })
            if platform::may_be_held(&source) && !is_staging_name(from.file_name().unwrap_or_default()) =>
        {
            Err(source).doing("move", from)
        }
        result => result,
    }
}

/// Creates a file that must not exist yet.
pub fn create(path: &Path, bytes: &[u8]) -> Result<File> {
    let mut file = call("create", path, || File::create_new(path))?;
    append(&mut file, path, bytes)?;
    Ok(file)
}

pub fn append(file: &mut File, path: &Path, bytes: &[u8]) -> Result<()> {
    once("write", path, || file.write_all(bytes))
}

pub fn open_lock(path: &Path) -> Result<File> {
    call("open", path, || File::options().create(true).truncate(false).write(true).open(path))
}

pub fn sync(file: &File, path: &Path) -> Result<()> {
    once("sync", path, || platform::sync(file))
}

pub fn sync_folder(path: &Path) -> Result<()> {
    call("sync", path, || platform::sync_folder(path))
}

pub fn create_folder(path: &Path) -> Result<()> {
    call("create", path, || fs::create_dir(path))
}

/// Creates what is missing of `path`, durably, and lists the new folders, outermost first.
pub fn create_folders(path: &Path) -> Result<Vec<PathBuf>> {
    create_each(path.ancestors())
}

/// Like [`create_folders`], but never `root` or anything outside it: a root that is gone may be an unplugged disk.
pub fn create_folders_in(root: &Path, path: &Path) -> Result<Vec<PathBuf>> {
    create_each(path.ancestors().take_while(|folder| *folder != root && folder.starts_with(root)))
}

fn create_each<'a>(innermost_first: impl Iterator<Item = &'a Path>) -> Result<Vec<PathBuf>> {
    let mut missing: Vec<_> = innermost_first.take_while(|folder| !folder.is_dir()).map(Path::to_owned).collect();
    missing.reverse();
    for folder in &missing {
        call("create", folder, || match fs::create_dir(folder) {
            // Another transaction needed it too.
            Err(_) if folder.is_dir() => Ok(()),
            created => created,
        })?;
        if let Some(parent) = folder.parent() {
            sync_folder(parent)?;
        }
    }
    Ok(missing)
}

pub fn open_to_append(path: &Path) -> Result<File> {
    call("open", path, || File::options().create(true).append(true).open(path))
}

/// Gives each of two files the other's name. `false`: this disk cannot do that in one step.
pub fn exchange(new: &Path, old: &Path) -> Result<bool> {
    #[cfg(test)]
    if super::faults::lacks_exchange(old) {
        return Ok(false);
    }
    call("replace", old, || match platform::exchange(new, old) {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(false),
        exchanged => exchanged.map(|()| true),
    })
}

/// Renames without replacing anything. `false`: the name is taken.
pub fn rename_new(from: &Path, to: &Path) -> Result<bool> {
    moving(from, to, || match platform::rename_new(from, to) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        // Some network disks leave only looking first.
        Err(error) if error.kind() == io::ErrorKind::Unsupported => {
            if super::look::is_taken(to)? {
                return Ok(false);
            }
            fs::rename(from, to).map(|()| true)
        }
        renamed => renamed.map(|()| true),
    })
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    moving(from, to, || fs::rename(from, to))
}

pub fn hard_link(from: &Path, to: &Path) -> Result<()> {
    call("link", to, || fs::hard_link(from, to))
}

pub fn symlink(target: &Path, link: &Path, like: &Path) -> Result<()> {
    call("create the link", link, || platform::symlink(target, link, like))
}

/// Copies the bytes of one file to a fresh path, and leaves the copy writable.
pub fn copy(from: &Path, to: &Path, progress: &Progress) -> Result<()> {
    /// Below this a file is copied before a progress bar could move, and the system's copy is quicker.
    const LARGE: u64 = 32 << 20;
    let source = super::look::regular_file(from).doing("read", from)?;
    call("copy a file to", to, || {
        if source.len() < LARGE {
            progress.advance(fs::copy(from, to)?);
        } else {
            let options = fs_extra::file::CopyOptions::new().buffer_size(1 << 20);
            let mut reported = 0;
            let report = |step: fs_extra::file::TransitProcess| {
                progress.advance(step.copied_bytes - reported);
                reported = step.copied_bytes;
            };
            fs_extra::file::copy_with_progress(from, to, &options, report).map_err(|error| match error.kind {
                fs_extra::error::ErrorKind::Io(error) => error,
                _ => io::Error::other(error),
            })?;
        }
        if source.permissions().readonly() {
            fs::set_permissions(to, platform::writable(source.permissions()))?;
        }
        Ok(())
    })
}

/// Gives a new file or folder its time and permissions, and syncs it.
pub fn finish(path: &Path, modified: Option<SystemTime>, permissions: Option<Permissions>) -> Result<()> {
    let file = set_attributes(path, modified, permissions)?;
    if path.is_dir() { sync_folder(path) } else { sync(&file, path) }
}

/// Syncs all that has been written to the file system of `folder`, where the system has a call for that.
pub fn sync_file_system(folder: &Path) -> Result<()> {
    call("sync", folder, || platform::sync_file_system(folder))
}

pub fn set_attributes(path: &Path, modified: Option<SystemTime>, permissions: Option<Permissions>) -> Result<File> {
    call("set the attributes of", path, || {
        let file = platform::open_for_attributes(path)?;
        let time = modified.map(|time| file.set_modified(time));
        let mode = permissions.clone().map(|permissions| file.set_permissions(permissions));
        for error in [time, mode].into_iter().flatten().filter_map(io::Result::err) {
            // FAT and some network disks have no such attributes; the bytes matter more.
            if !matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported) {
                return Err(error);
            }
        }
        Ok(file)
    })
}

/// Removes a file, a link or a whole folder. One that is already gone is no failure.
pub fn remove(path: &Path) -> Result<()> {
    let Some(entry) = if_found(fs::symlink_metadata(path)).doing("remove", path)? else { return Ok(()) };
    // On Windows, a link to a folder is removed as a folder is. What it leads to stays.
    let is_folder = entry.is_dir() || (platform::IS_WINDOWS && path.is_dir());
    let remove = || if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    taking("remove", path, || match if_found(remove()) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => open_up(path).and_then(|()| remove()),
        removed => removed.map(drop),
    })
}

/// Makes a tree removable: its folders writable, and on Windows its files too.
fn open_up(top: &Path) -> io::Result<()> {
    let is_in_the_way =
        |entry: &walkdir::DirEntry| entry.file_type().is_dir() || (platform::IS_WINDOWS && entry.file_type().is_file());
    for entry in walkdir::WalkDir::new(top).follow_root_links(false).into_iter().filter_entry(is_in_the_way) {
        let entry = entry?;
        fs::set_permissions(entry.path(), platform::writable(entry.metadata()?.permissions()))?;
    }
    Ok(())
}

pub fn remove_if_empty(folder: &Path) -> Result<()> {
    platform::step_out_of(folder);
    call("remove", folder, || match if_found(fs::remove_dir(folder)) {
        Err(error) if error.kind() != io::ErrorKind::DirectoryNotEmpty => Err(error),
        _ => Ok(()),
    })
}

/// Gives the bytes, time and permissions of `from` a second, fresh name that nothing else can write to.
pub fn duplicate(from: &Path, to: &Path) -> Result<()> {
    let source = super::look::regular_file(from).doing("read", from)?;
    if !platform::has_other_names(from, &source) && hard_link(from, to).is_ok() {
        return Ok(());
    }
    copy(from, to, &Progress::default())?;
    finish(to, source.modified().ok(), Some(source.permissions()))
}
