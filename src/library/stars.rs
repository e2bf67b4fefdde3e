//! The user's favourite levels. They are kept beside the levels, and never in one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::names;
use crate::disk::{STATE_FOLDER, look, own_notes};
use crate::history::Owner;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Stars {
    version: u32,
    levels: Vec<Starred>,
}

/// A level is found by its id, or where that does not tell, by its folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct Starred {
    id: Option<String>,
    folder: String,
}

impl Starred {
    /// `is_id_shared`: another level has its id.
    pub fn of(owner: &Owner, is_id_shared: bool) -> Self {
        let id = owner.id.as_ref().filter(|_| !is_id_shared);
        Self { id: id.map(ToString::to_string), folder: names::to_text(&owner.folder) }
    }

    fn is(&self, other: &Self) -> bool {
        match (&self.id, &other.id) {
            (Some(own), Some(others)) => own == others,
            _ => self.folder == other.folder,
        }
    }
}

fn path_in(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("stars.json")
}

impl Stars {
    pub fn read(root: &Path) -> Result<Self> {
        let path = path_in(root);
        let Some(bytes) = if_found(look::read_record(&path, 16 << 20)).doing("read", &path)? else {
            return Ok(Self { version: VERSION, levels: Vec::new() });
        };
        match serde_json::from_slice::<Self>(crate::codec::json::without_bom(&bytes)) {
            Ok(stars) if stars.version <= VERSION => Ok(stars),
            Ok(_) => Err(Error::refused(format!("{} is from a newer levelkeep. Update levelkeep", path.display()))),
            Err(error) => {
                Err(Error::refused(format!("{} is damaged: {error}. Remove it to star levels again", path.display())))
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    pub fn has(&self, level: &Starred) -> bool {
        self.levels.iter().any(|one| one.is(level))
    }

    /// Takes the star off `old`, and puts one on `new`.
    pub fn change(root: &Path, old: &Starred, new: Option<&Starred>) -> Result<()> {
        static WRITING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _alone = WRITING.lock();
        let mut stars = Self::read(root)?;
        stars.levels.retain(|one| !one.is(old));
        stars.levels.extend(new.cloned());
        own_notes::replace(&path_in(root), &serde_json::to_vec_pretty(&stars).expect("a list is plain data"))
    }
}
