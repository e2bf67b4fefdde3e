//! Zip and tar archives, clear or encrypted, as streams: memory does not grow with their size.

mod read;
mod rewind;
mod write;

pub use read::{Archive, safe_path};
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
    /// A map's own file, byte for byte
    File,
    /// A picture of a map
    Png,
    /// A copy of a VTT map that Gravewright takes
    Gravewright,
}

impl Form {
    pub fn ending(self) -> &'static str {
        match self {
            Self::Folder | Self::FolderGpg | Self::File => "",
            Self::Png => ".png",
            Self::Gravewright => ".uvtt",
            Self::Zip | Self::ZipAes => ".zip",
            Self::TarGz => ".tar.gz",
            Self::ZipGpg => ".zip.gpg",
            Self::TarGzGpg => ".tar.gz.gpg",
        }
    }

    /// The form that a file's name asks for.
    pub fn by_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace(".tgz", ".tar.gz");
        [Self::Zip, Self::TarGz, Self::ZipGpg, Self::TarGzGpg, Self::Png]
            .into_iter()
            .find(|form| name.ends_with(form.ending()))
    }

    pub fn is_folder(self) -> bool {
        matches!(self, Self::Folder | Self::FolderGpg)
    }

    pub fn is_for_maps(self) -> bool {
        matches!(self, Self::File | Self::Png | Self::Gravewright)
    }

    pub fn needs_password(self) -> bool {
        matches!(self, Self::ZipAes | Self::ZipGpg | Self::TarGzGpg | Self::FolderGpg)
    }
}

pub const MOST_ENTRIES: usize = 4096;
pub const MOST_EACH: u64 = 512 << 20;
pub const MOST_IN_ALL: u64 = 1 << 30;
