//! A place that may be a level.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// A file or folder that may be a level, with the names directly in it.
#[derive(Clone, Debug)]
pub struct Site {
    pub path: PathBuf,
    pub names: Vec<OsString>,
    pub is_file: bool,
}

impl Site {
    pub fn folder(path: &Path) -> io::Result<Self> {
        let mut names = std::fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        names.sort();
        Ok(Self { names, ..Self::empty(path) })
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    pub fn empty(path: &Path) -> Self {
        Self { path: path.to_owned(), names: Vec::new(), is_file: false }
    }
}
