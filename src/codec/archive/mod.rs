//! Zip and tar archives, clear or encrypted, as streams: memory does not grow with their size.

mod read;
mod rewind;
mod write;

pub use read::Archive;
pub use write::{Content, Member, write};

/// How a level is shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Form {
    /// A zip archive
    Zip,
    /// A compressed tar archive
    #[value(name = "tar.gz")]
    TarGz,
    /// A plain folder
    Folder,
    /// A zip archive with AES-256 entries; names stay readable
    ZipAes,
    /// A zip archive inside an OpenPGP password message
    #[value(name = "zip.gpg")]
    ZipGpg,
    /// A tar.gz inside an OpenPGP password message
    #[value(name = "tar.gz.gpg")]
    TarGzGpg,
    /// A folder in which the level file is encrypted
    FolderGpg,
}

impl Form {
    pub fn ending(self) -> &'static str {
        match self {
            Self::Folder | Self::FolderGpg => "",
            Self::Zip | Self::ZipAes => ".zip",
            Self::TarGz => ".tar.gz",
            Self::ZipGpg => ".zip.gpg",
            Self::TarGzGpg => ".tar.gz.gpg",
        }
    }

    /// The form that a file's name asks for.
    pub fn by_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace(".tgz", ".tar.gz");
        [Self::Zip, Self::TarGz, Self::ZipGpg, Self::TarGzGpg].into_iter().find(|form| name.ends_with(form.ending()))
    }

    pub fn is_folder(self) -> bool {
        self.ending().is_empty()
    }

    pub fn needs_password(self) -> bool {
        !matches!(self, Self::Folder | Self::Zip | Self::TarGz)
    }
}

pub const MOST_ENTRIES: usize = 4096;
pub const MOST_EACH: u64 = 512 << 20;
pub const MOST_IN_ALL: u64 = 1 << 30;
