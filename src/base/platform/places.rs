//! Where games keep things on this machine: in the user's folders, in Steam's libraries and in Proton's prefixes.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Windows,
    MacOs,
    Linux,
}

const THIS_SYSTEM: System = if cfg!(windows) {
    System::Windows
} else if cfg!(target_os = "macos") {
    System::MacOs
} else {
    System::Linux
};

/// A folder of a game's.
#[derive(Debug)]
pub struct Home {
    pub system: System,
    /// It starts with one of [`STARTS`].
    pub path: &'static str,
}

pub const STARTS: [&str; 4] = ["~", "{documents}", "{appdata}", "{steam}"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// Among the user's own folders.
    Game,
    Steam,
    /// In the make-believe Windows of a game that Steam runs on Linux.
    Proton,
}

/// A user's folders, on this system or in a prefix.
struct User {
    home: PathBuf,
    documents: Vec<PathBuf>,
    app_data: Vec<PathBuf>,
}

impl User {
    fn here() -> Option<Self> {
        let folders = etcetera::choose_base_strategy().ok()?;
        let home = folders.home_dir().to_owned();
        // OneDrive and other languages move the first.
        let documents = dirs::document_dir().into_iter().chain([home.join("Documents")]).collect();
        Some(Self { documents, app_data: vec![folders.data_dir()], home })
    }

    fn in_prefix(prefix: &Path) -> Self {
        let home = prefix.join("pfx/drive_c/users/steamuser");
        let both = |names: [&str; 2]| names.map(|name| home.join(name)).into();
        // The second of each is an older Proton's.
        Self {
            documents: both(["Documents", "My Documents"]),
            app_data: both(["AppData/Roaming", "Application Data"]),
            home,
        }
    }

    fn folders(&self, start: &str) -> &[PathBuf] {
        match start {
            "~" => std::slice::from_ref(&self.home),
            "{documents}" => &self.documents,
            "{appdata}" => &self.app_data,
            _ => &[],
        }
    }
}

pub struct Machine {
    user: Option<User>,
    /// Each library's `steamapps`.
    steam: Vec<PathBuf>,
    prefixes: Vec<User>,
}

impl Machine {
    pub fn look() -> Self {
        let mut steam = Vec::new();
        for installed in steamlocate::locate_all().unwrap_or_default() {
            let libraries = installed.library_paths().unwrap_or_default();
            steam.extend([installed.path().to_owned()].iter().chain(&libraries).map(|one| one.join("steamapps")));
        }
        let prefixes = steam.iter().filter_map(|apps| apps.join("compatdata").read_dir().ok()).flatten().flatten();
        let mut prefixes: Vec<_> = prefixes.map(|prefix| prefix.path()).collect();
        prefixes.sort();
        Self { user: User::here(), prefixes: prefixes.iter().map(|prefix| User::in_prefix(prefix)).collect(), steam }
    }

    /// The folders that `home` stands for here, and that exist. One may come under several paths.
    pub fn find(&self, home: &Home) -> Vec<(PathBuf, Place)> {
        let (start, rest) = home.path.split_once('/').unwrap_or((home.path, ""));
        let mut starts = Vec::new();
        if start == "{steam}" {
            // A game for Windows lies there on any system.
            starts.extend(self.steam.iter().map(|apps| (apps.join("common"), Place::Steam)));
        }
        if let Some(user) = self.user.as_ref().filter(|_| home.system == THIS_SYSTEM) {
            starts.extend(user.folders(start).iter().map(|folder| (folder.clone(), Place::Game)));
        }
        if home.system == System::Windows {
            let folders = self.prefixes.iter().flat_map(|user| user.folders(start));
            starts.extend(folders.map(|folder| (folder.clone(), Place::Proton)));
        }
        let rest: PathBuf = rest.split('/').collect();
        let found = starts.into_iter().map(|(start, place)| (start.join(&rest), place));
        found.filter(|(folder, _)| folder.is_dir()).collect()
    }
}

/// For what levelkeep remembers outside any root. `None` for a user with no home folder.
pub fn state_folder() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir().unwrap_or(folders.cache_dir()).join("levelkeep"))
}
