//! What a level's snapshots are filed under.

use std::ffi::OsString;

use crate::base::names;
use crate::level::{Kind, LevelId, OtherFolder};

/// What a level's snapshots are filed under.
#[derive(Clone, Debug)]
pub struct Owner {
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
            (None, None) => names::escape(&self.folder),
        }
    }
}
