//! The forms in which a level is shared.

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
    /// None for a form whose name or ending is the level's own.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Folder | Self::FolderGpg | Self::File | Self::Gravewright => "",
            Self::Png => ".png",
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
