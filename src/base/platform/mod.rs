//! Everything that differs between Linux, macOS and Windows.

pub mod login;
pub mod places;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

pub const SYNCS_A_FILE_SYSTEM: bool = cfg!(target_os = "linux");

/// Whether one watch covers a whole tree at no cost. There, a watch for each folder does harm: Windows will not rename
/// a folder with a handle open below it, and macOS allows a process few watched paths.
pub const WATCHES_WHOLE_TREES: bool = cfg!(any(windows, target_os = "macos"));

/// Whether the terminal reports each key as it goes down and up, a paste included, and leaves the rest to the program.
pub const REPORTS_RAW_KEYS: bool = cfg!(windows);

/// Whether names and commands follow the rules of Windows.
pub const IS_WINDOWS: bool = cfg!(windows);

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

/// Tries `call` until it no longer fails in a way that `may_pass`, for at most `patience`.
pub fn patiently<T>(
    patience: Duration,
    may_pass: fn(&io::Error) -> bool,
    mut call: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    const LONGEST_PAUSE: Duration = Duration::from_millis(100);
    let mut waited = Duration::ZERO;
    loop {
        match call() {
            Err(error) if may_pass(&error) && waited < patience => {
                let pause = waited.clamp(Duration::from_millis(2), LONGEST_PAUSE);
                std::thread::sleep(pause);
                waited += pause;
            }
            result => return result,
        }
    }
}

/// Waits a moment for a program that holds the file, as the game does while it saves.
pub fn open_patiently(path: &Path) -> io::Result<File> {
    patiently(Duration::from_millis(500), is_held, || File::open(path))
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

/// Once one large buffer has been freed, glibc keeps later ones for itself, for each thread. Other systems give them back.
pub fn give_back_large_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (option, bytes) in [(libc::M_MMAP_THRESHOLD, 4 << 20), (libc::M_TRIM_THRESHOLD, 8 << 20)] {
        // SAFETY: it takes two numbers, and is called before there is a second thread.
        #[allow(unsafe_code)]
        unsafe {
            libc::mallopt(option, bytes);
        }
    }
}

/// Before a long wait. glibc keeps the pages of what was freed in the middle of its heaps.
pub fn give_back_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes a number, and touches nothing that is in use.
    #[allow(unsafe_code)]
    unsafe {
        libc::malloc_trim(0);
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
