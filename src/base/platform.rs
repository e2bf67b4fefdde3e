//! Everything that differs between Linux, macOS and Windows.

use std::ffi::OsString;
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub use system::*;

pub fn home() -> Option<&'static Path> {
    static HOME: LazyLock<Option<PathBuf>> = LazyLock::new(|| etcetera::home_dir().ok());
    HOME.as_deref()
}

/// Where a game that is made with Unity may keep its data on this system, most likely first.
pub fn unity_data_folders(company: &str, game: &str) -> Vec<PathBuf> {
    let config = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    let parents = unity_folders_on(std::env::consts::OS, home(), config.filter(|path| path.is_absolute()));
    parents.iter().map(|parent| parent.join(company).join(game)).collect()
}

fn unity_folders_on(system: &str, home: Option<&Path>, config: Option<PathBuf>) -> Vec<PathBuf> {
    let under_home = |parts: [&str; 2]| home.map(|home| home.join(parts[0]).join(parts[1]));
    let parents = match system {
        "windows" => [under_home(["AppData", "LocalLow"]), None],
        "macos" => [under_home(["Library", "Application Support"]), None],
        _ => [config.map(|config| config.join("unity3d")), under_home([".config", "unity3d"])],
    };
    let mut folders: Vec<_> = parents.into_iter().flatten().collect();
    folders.dedup();
    folders
}

/// The user's language as a lower-case code such as `en`.
pub fn language() -> &'static str {
    static LANGUAGE: LazyLock<String> = LazyLock::new(|| {
        let locale = sys_locale::get_locale().unwrap_or_default();
        locale.split(['-', '_', '.']).next().unwrap_or_default().to_lowercase()
    });
    &LANGUAGE
}

pub const SYNCS_A_FILE_SYSTEM: bool = cfg!(target_os = "linux");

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
    use rustix::io::Errno;
    match renameat_with(CWD, from, CWD, to, flags) {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Err(io::ErrorKind::Unsupported.into()),
        result => Ok(result?),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn exchange(_a: &Path, _b: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(windows)]
pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    atomicwrites::move_atomic(from, to)
}

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub fn rename_new(_from: &Path, _to: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The topmost folder of the disk that `folder` is on.
pub fn top_of_disk(folder: &Path) -> io::Result<PathBuf> {
    let real = folder.canonicalize()?;
    let mut top = real.as_path();
    while let Some(parent) = top.parent()
        && same_file_system(parent, &real)?
    {
        top = parent;
    }
    Ok(top.to_owned())
}

#[cfg(unix)]
mod system {
    use std::os::unix::ffi::OsStringExt;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    use super::*;

    pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
        OsString::from_vec(bytes)
    }

    pub fn shell_quoted(text: &str) -> String {
        format!("'{}'", text.replace('\'', r"'\''"))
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

    /// Makes a folder's entries survive a power cut.
    pub fn sync_folder(path: &Path) -> io::Result<()> {
        match File::open(path)?.sync_all() {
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

    pub fn has_other_names(file: &Metadata) -> bool {
        file.nlink() > 1
    }

    pub fn writable(permissions: Permissions) -> Permissions {
        Permissions::from_mode(permissions.mode() | 0o200)
    }

    /// Whether the user may create and remove files in `folder`.
    pub fn may_write_in(folder: &Path) -> bool {
        use rustix::io::Errno;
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
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::{MetadataExt, OpenOptionsExt, symlink_dir, symlink_file};

    use super::*;

    pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
        String::from_utf8_lossy(&bytes).into_owned().into()
    }

    /// Quoted for PowerShell.
    pub fn shell_quoted(text: &str) -> String {
        format!("'{}'", text.replace('\'', "''"))
    }

    /// Windows moves the file's position with each read, so they cannot run side by side.
    pub fn read_exact_at(_file: &File, _buffer: &mut [u8], _offset: u64) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub const DEFAULT_EDITOR: &str = "notepad";

    /// No shell is involved, since `cmd` would interpret a path. A program's name may be in double quotes.
    pub fn shell_command(line: &str) -> Command {
        let split = line.strip_prefix('"').map_or_else(|| line.split_once(' '), |quoted| quoted.split_once('"'));
        let (program, arguments) = split.unwrap_or((line, ""));
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace());
        command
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
        const BACKUP_SEMANTICS: u32 = 0x0200_0000;
        File::options().write(true).custom_flags(BACKUP_SEMANTICS).open(path)
    }

    pub fn same_file_system(a: &Path, b: &Path) -> io::Result<bool> {
        Ok(a.canonicalize()?.components().next() == b.canonicalize()?.components().next())
    }

    /// The link count is not available on stable Rust, so assume the worst.
    pub fn has_other_names(_file: &Metadata) -> bool {
        true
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
        const OFFLINE: u32 = 0x1000;
        const RECALL_ON_DATA_ACCESS: u32 = 0x40_0000;
        file.file_attributes() & (OFFLINE | RECALL_ON_DATA_ACCESS) != 0
    }

    /// Ctrl-C reaches the browser as a key, and a closed console needs no restoring.
    pub fn on_termination(_handler: impl Fn() + Send + 'static) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unitys_folder_is_known_on_all_three_systems() {
        let on = |system| unity_folders_on(system, Some(Path::new("/h")), None);
        assert_eq!(on("linux"), [Path::new("/h/.config/unity3d")]);
        assert_eq!(on("macos"), [Path::new("/h/Library/Application Support")]);
        assert_eq!(on("windows"), [Path::new("/h/AppData/LocalLow")]);
    }
}
