//! Linux and macOS.

use std::ffi::OsString;
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use rustix::io::Errno;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

pub const DEFAULT_EDITOR: &str = "vi";

/// A command line of the user's, to which arguments can be added as they are.
pub fn shell_command(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("{line} \"$@\"")).arg("sh");
    command
}

pub fn symlink(target: &Path, link: &Path, _like: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn sync(file: &File) -> io::Result<()> {
    const REFUSALS: [Errno; 4] = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL];
    let is_refusal = |error: &io::Error| Errno::from_io_error(error).is_some_and(|code| REFUSALS.contains(&code));
    match file.sync_all() {
        // On macOS that is F_FULLFSYNC, which network shares do not have.
        Err(error) if cfg!(target_os = "macos") && is_refusal(&error) => Ok(rustix::fs::fsync(file)?),
        result => result,
    }
}

/// Makes a folder's entries survive a power cut.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    match sync(&File::open(path)?) {
        // Some network and FUSE file systems have no such operation.
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
        result => result,
    }
}

/// Opens a file or folder so that its time can be set and it can be synced.
pub fn open_for_attributes(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn same_file_system(a: &Path, b: &Path) -> io::Result<bool> {
    Ok(a.metadata()?.dev() == b.metadata()?.dev())
}

pub fn has_other_names(_path: &Path, file: &Metadata) -> bool {
    file.nlink() > 1
}

pub fn are_alike(one: &Permissions, other: &Permissions) -> bool {
    one == other
}

/// No program can keep another from a file here.
pub fn is_held(_error: &io::Error) -> bool {
    false
}

pub fn may_be_held(_error: &io::Error) -> bool {
    false
}

pub fn step_out_of(_folder: &Path) {}

/// What to do about a failure that only this system has.
pub fn way_out(_error: &io::Error) -> Option<&'static str> {
    None
}

/// The shell has done that.
pub fn expand_wildcards(argument: &Path) -> Vec<PathBuf> {
    vec![argument.to_owned()]
}

pub fn arguments() -> Vec<OsString> {
    std::env::args_os().collect()
}

/// Whether the window closes when this process ends.
pub fn owns_its_window() -> bool {
    false
}

pub fn writable(permissions: Permissions) -> Permissions {
    Permissions::from_mode(permissions.mode() | 0o200)
}

/// Whether the user may create and remove files in `folder`.
pub fn may_write_in(folder: &Path) -> bool {
    let denied = matches!(
        rustix::fs::access(folder, rustix::fs::Access::WRITE_OK),
        Err(Errno::ACCESS | Errno::ROFS | Errno::PERM)
    );
    // The superuser passes every access check, and should still respect a folder marked read-only.
    !denied && !folder.metadata().is_ok_and(|folder| folder.permissions().readonly())
}

#[cfg(target_os = "macos")]
pub fn is_cloud_placeholder(file: &Metadata) -> bool {
    const DATALESS: u32 = 0x4000_0000;
    std::os::macos::fs::MetadataExt::st_flags(file) & DATALESS != 0
}

#[cfg(not(target_os = "macos"))]
pub fn is_cloud_placeholder(_file: &Metadata) -> bool {
    false
}

/// Calls `handler` on another thread whenever the process is asked to end.
pub fn on_termination(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::spawn(move || signals.forever().for_each(|_| handler()));
    Ok(())
}

#[cfg(target_os = "linux")]
pub fn sync_file_system(folder: &Path) -> io::Result<()> {
    Ok(rustix::fs::syncfs(File::open(folder)?)?)
}

#[cfg(not(target_os = "linux"))]
pub fn sync_file_system(_folder: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Gives each of two files the other's name, in one step. `ErrorKind::Unsupported` where the disk cannot.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    rename_with(a, b, rustix::fs::RenameFlags::EXCHANGE)
}

/// A rename that fails if the new name is taken. `ErrorKind::Unsupported` where the disk cannot promise that.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    rename_with(from, to, rustix::fs::RenameFlags::NOREPLACE)
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_with(from: &Path, to: &Path, flags: rustix::fs::RenameFlags) -> io::Result<()> {
    use rustix::fs::{CWD, renameat_with};

    match renameat_with(CWD, from, CWD, to, flags) {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Err(io::ErrorKind::Unsupported.into()),
        result => Ok(result?),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn exchange(_a: &Path, _b: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn rename_new(_from: &Path, _to: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The file's identity, and when it last changed in any way. No program can set that time.
pub fn identity_and_change_time(_path: &Path, file: &Metadata) -> Option<(u64, SystemTime)> {
    let since_epoch = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    Some((file.ino(), SystemTime::UNIX_EPOCH.checked_add(since_epoch)?))
}

/// So that a program which outlives this one does not hold its output open. Here only those that are given are passed on.
pub fn keep_streams_to_itself() {}

/// As a shell reports it.
pub fn exit_code(status: std::process::ExitStatus) -> i32 {
    let by_signal = || Some(128 + std::os::unix::process::ExitStatusExt::signal(&status)?);
    status.code().or_else(by_signal).unwrap_or(1)
}
