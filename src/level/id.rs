//! A level's declared id.

use std::fmt;
use std::hash::{Hash, Hasher};

use uuid::Uuid;

/// The key to a level's autosaves. Two spellings of one guid are the same id.
#[derive(Clone, Debug)]
pub struct LevelId {
    spelled: String,
    guid: Option<Uuid>,
}

impl LevelId {
    /// `None` for no text, and for the guid of all zeros.
    pub fn new(spelled: &str) -> Option<Self> {
        let guid = Uuid::try_parse(spelled).ok();
        (!spelled.is_empty() && guid != Some(Uuid::nil())).then(|| Self { spelled: spelled.to_owned(), guid })
    }

    pub fn from_guid(guid: Uuid) -> Option<Self> {
        (!guid.is_nil()).then(|| Self { spelled: guid.to_string(), guid: Some(guid) })
    }

    pub fn random() -> Self {
        let guid = Uuid::new_v4();
        Self { spelled: guid.to_string(), guid: Some(guid) }
    }

    pub fn as_str(&self) -> &str {
        &self.spelled
    }

    pub fn guid(&self) -> Option<Uuid> {
        self.guid
    }

    fn identity(&self) -> Result<Uuid, &str> {
        self.guid.ok_or(&self.spelled)
    }
}

impl PartialEq for LevelId {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for LevelId {}

impl Hash for LevelId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Display for LevelId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.spelled)
    }
}
