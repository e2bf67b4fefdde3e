//! What a level's snapshots are filed under.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::base::names;
use crate::disk::look::Hash;
use crate::level::{Kind, LevelId, OtherFolder};

/// What a level's snapshots are filed under.
#[derive(Clone, Debug)]
pub struct Owner {
    /// Its path from the folder of levels, with `/`.
    pub folder: OsString,
    /// The declared one. A folder's name is none.
    pub id: Option<LevelId>,
    /// Where it is more than a guess.
    pub kind: Option<&'static Kind>,
}

impl Owner {
    /// A folder beside the levels is backed up like one, under its name with a `_` before it.
    pub fn of_other_folder(folder: &OtherFolder) -> Self {
        Self { folder: format!("_{}", folder.name).into(), id: None, kind: None }
    }

    pub fn guid(&self) -> Option<uuid::Uuid> {
        match &self.id {
            Some(id) => id.guid(),
            None => uuid::Uuid::try_parse_ascii(self.folder.as_encoded_bytes()).ok(),
        }
    }

    /// The same for two that would share a ring.
    pub fn key(&self) -> String {
        match (self.guid(), &self.id) {
            (Some(guid), _) => guid.to_string(),
            (None, Some(id)) => names::escape(id.as_str().as_ref()),
            (None, None) => key_of_folder(&self.folder),
        }
    }

    /// The same level with another name, in the folder that it lies in.
    pub fn renamed(&self, name: &OsStr) -> Self {
        Self { folder: folder_of(&Path::new(&self.folder).with_file_name(name)), ..self.clone() }
    }
}

/// A path from the folder of levels as an [`Owner::folder`].
pub fn folder_of(within: &Path) -> OsString {
    within.iter().collect::<Vec<_>>().join(OsStr::new("/"))
}

/// One name on any disk, however deep the level lies.
pub fn key_of_folder(folder: &OsStr) -> String {
    const LONGEST: usize = 255;
    const KEPT: usize = 30;
    let key = names::escape(folder);
    if key.len() <= LONGEST {
        return key;
    }
    let start: String = key.chars().filter(|c| c.is_alphanumeric()).take(KEPT).collect();
    format!("{start}~{}", Hash::of(folder.as_encoded_bytes()))
}
