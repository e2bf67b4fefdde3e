//! Windows.

use std::ffi::OsString;
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Prefix};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_READ_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandleEx,
};

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_PRIVILEGE_NOT_HELD, ERROR_SHARING_VIOLATION,
    ERROR_USER_MAPPED_FILE, TRUE,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, FILE_FLAG_BACKUP_SEMANTICS, FILE_WRITE_ATTRIBUTES,
};
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, GetConsoleProcessList, SetConsoleCtrlHandler,
};

pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// Windows moves the file's position with each read, so they cannot run side by side.
pub fn read_exact_at(_file: &File, _buffer: &mut [u8], _offset: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub const DEFAULT_EDITOR: &str = "notepad";

/// No shell is involved, since `cmd` would interpret a path. A program's name may be in double quotes.
pub fn shell_command(line: &str) -> Command {
    let (program, arguments) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None if Path::new(line).is_file() => (line, ""),
        None => line.split_once(' ').unwrap_or((line, "")),
    };
    // `Command` tries only `.exe`, and `code` is `code.cmd`.
    let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
    command.args(arguments.split_whitespace());
    command
}

/// `cmd` and PowerShell leave `~` to the program.
pub fn arguments() -> Vec<OsString> {
    let mut arguments = Vec::new();
    for mut argument in std::env::args_os() {
        if let (Ok(rest), Some(home)) = (Path::new(&argument).strip_prefix("~"), super::home()) {
            argument = home.join(rest).into();
        }
        // The last backslash of "C:\my levels\" escapes the quote after it.
        if let Some(folder) = argument.to_str().and_then(|text| text.strip_suffix('"'))
            && Path::new(folder).is_dir()
        {
            argument = folder.into();
        }
        arguments.push(argument);
    }
    arguments
}

/// The files that `*` and `?` stand for, or else the argument itself. No name holds either, but many hold brackets.
pub fn expand_wildcards(argument: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    if let Some(text) = argument.to_str()
        && text.contains(['*', '?'])
    {
        let options =
            glob::MatchOptions { case_sensitive: false, require_literal_leading_dot: true, ..Default::default() };
        if let Ok(paths) = glob::glob_with(&text.replace('[', "[[]"), options) {
            found.extend(paths.flatten());
        }
    }
    if found.is_empty() { vec![argument.to_owned()] } else { found }
}

/// Whether the window closes when this process ends, as after a double click: no shell shares its console.
#[allow(unsafe_code, reason = "std has no call for this")]
pub fn owns_its_window() -> bool {
    let mut ids = [0; 2];
    // SAFETY: the buffer has room for the number of ids that is given.
    let processes = unsafe { GetConsoleProcessList(ids.as_mut_ptr(), ids.len() as u32) };
    // The shell of WSL or of Git Bash is not always on that list.
    processes == 1 && std::env::var_os("TERM").is_none()
}

pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub fn sync_file_system(_folder: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn exchange(_a: &Path, _b: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// A rename that fails if the new name is taken.
pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    atomicwrites::move_atomic(&verbatim(from)?, &verbatim(to)?)
}

/// The spelling that has no limit of 260 characters. `std` sees to that for its own calls only.
fn verbatim(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let mut parts = path.components();
    let Some(Component::Prefix(prefix)) = parts.next() else { return Ok(path) };
    let top = match prefix.kind() {
        Prefix::Disk(letter) => PathBuf::from(format!(r"\\?\{}:\", char::from(letter))),
        Prefix::UNC(server, share) => PathBuf::from(format!(r"\\?\UNC\{}\{}\", server.display(), share.display())),
        _ => return Ok(path),
    };
    Ok(top.join(parts.as_path()))
}

fn code(error: &io::Error) -> Option<u32> {
    error.raw_os_error().map(i32::cast_unsigned)
}

/// Whether another program has the file open, as a virus scanner has each new one for a moment.
pub fn is_held(error: &io::Error) -> bool {
    matches!(code(error), Some(ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION | ERROR_USER_MAPPED_FILE))
}

/// Access is also denied to a folder with an open file in it, and to a file that is deleted and not yet closed.
pub fn may_be_held(error: &io::Error) -> bool {
    is_held(error) || code(error) == Some(ERROR_ACCESS_DENIED)
}

/// A process holds its current folder open, which keeps that from being moved.
pub fn step_out_of(folder: &Path) {
    if let (Ok(current), Ok(real), Some(parent)) =
        (Path::new(".").canonicalize(), folder.canonicalize(), folder.parent())
        && current.starts_with(real)
    {
        // If this fails, so does the move, which says why.
        let _ = std::env::set_current_dir(parent);
    }
}

/// What to do about a failure that only this system has.
pub fn way_out(error: &io::Error) -> Option<&'static str> {
    match code(error)? {
        _ if is_held(error) => Some(
            ". Another program has it open, such as the game or a terminal that is in the folder. Close that and try again",
        ),
        ERROR_ACCESS_DENIED => Some(
            ". Another program may have it open, or a file in it. Close that, or check its permissions, and try again",
        ),
        ERROR_PRIVILEGE_NOT_HELD => {
            Some(". Windows makes links only in Developer Mode. Put the file itself in the link's place")
        }
        _ => None,
    }
}

/// `like` is the link being copied: Windows has one kind for folders and one for files.
pub fn symlink(target: &Path, link: &Path, like: &Path) -> io::Result<()> {
    if like.is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// NTFS journals its folders' entries itself.
pub fn sync_folder(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn open_for_attributes(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    // A sync needs the right to write, which a read-only file does not give. Such a one is synced already.
    if path.metadata()?.permissions().readonly() {
        options.access_mode(FILE_WRITE_ATTRIBUTES);
    }
    options.open(path)
}

/// A junction can lead to another volume, and two network shares can lie on one.
pub fn same_file_system(a: &Path, b: &Path) -> io::Result<bool> {
    let volume = |path: &Path| -> io::Result<u64> {
        Ok(winapi_util::file::information(winapi_util::Handle::from_path_any(path)?)?.volume_serial_number())
    };
    Ok(volume(a)? == volume(b)? && a.components().next() == b.components().next())
}

/// If that cannot be told, it may have.
pub fn has_other_names(path: &Path, _file: &Metadata) -> bool {
    match File::open(path).and_then(winapi_util::file::information) {
        Ok(information) => information.number_of_links() > 1,
        Err(_) => true,
    }
}

/// `==` would also compare attributes that backup and cloud tools switch on their own.
pub fn are_alike(one: &Permissions, other: &Permissions) -> bool {
    one.readonly() == other.readonly()
}

#[allow(clippy::permissions_set_readonly_false, reason = "on Windows this clears one attribute")]
pub fn writable(mut permissions: Permissions) -> Permissions {
    permissions.set_readonly(false);
    permissions
}

/// A folder's read-only attribute means nothing here; a refused write is reported when it happens.
pub fn may_write_in(_folder: &Path) -> bool {
    true
}

pub fn is_cloud_placeholder(file: &Metadata) -> bool {
    file.file_attributes() & (FILE_ATTRIBUTE_OFFLINE | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS) != 0
}

/// Calls `handler` on another thread at Ctrl-C, and when the window is closed.
///
/// The ctrlc crate returns from its handler at once, upon which a closed window ends the process before its last copies.
#[allow(unsafe_code, reason = "std has no call for this")]
pub fn on_termination(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    static HANDLERS: Mutex<Vec<Box<dyn Fn() + Send>>> = Mutex::new(Vec::new());

    extern "system" fn on_event(event: u32) -> i32 {
        if let Ok(handlers) = HANDLERS.lock() {
            for handler in handlers.iter() {
                handler();
            }
        }
        if !matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
            // The process lives until this returns, for five seconds at most.
            loop {
                std::thread::park();
            }
        }
        TRUE
    }

    let mut handlers = HANDLERS.lock().map_err(|_| io::Error::other("a handler panicked"))?;
    // SAFETY: `on_event` has the signature of a handler, and lives as long as the process.
    if handlers.is_empty() && unsafe { SetConsoleCtrlHandler(Some(on_event), TRUE) } == 0 {
        return Err(io::Error::last_os_error());
    }
    handlers.push(Box::new(handler));
    Ok(())
}

/// The file's identity, and when it last changed in any way. FAT has no such time, and gives none.
#[allow(unsafe_code, reason = "std has no stable call for this")]
pub fn identity_and_change_time(path: &Path, _file: &Metadata) -> Option<(u64, SystemTime)> {
    /// From 1601 to 1970, in steps of 100 ns.
    const UNIX_EPOCH: i64 = 116_444_736_000_000_000;
    let file = File::options().access_mode(FILE_READ_ATTRIBUTES).open(path).ok()?;
    let mut basic = FILE_BASIC_INFO::default();
    let size = size_of::<FILE_BASIC_INFO>() as u32;
    // SAFETY: the handle is open, and the buffer is of the type and the size that this class asks for.
    if unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut basic).cast(), size) } == 0
    {
        return None;
    }
    let steps = u64::try_from(basic.ChangeTime.checked_sub(UNIX_EPOCH)?).ok()?;
    let changed = SystemTime::UNIX_EPOCH.checked_add(Duration::from_nanos(steps.checked_mul(100)?))?;

    Some((winapi_util::file::information(&file).ok()?.file_index(), changed))
}

/// So that a program which outlives this one does not hold its output open.
#[allow(unsafe_code, reason = "std has no stable call for this")]
pub fn keep_streams_to_itself() {
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call takes no memory, and fails for what is no handle.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}

pub fn exit_code(status: std::process::ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}
