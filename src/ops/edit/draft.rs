//! Drafts: what an editor has not saved yet, kept so that it outlives a crash.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Amendment, Opened, Save};
use crate::base::clock::Time;
use crate::base::error::{Error, IoContext, Result};
use crate::base::names;
use crate::disk::StoredPath;
use crate::disk::drafts::{self, DraftFile};
use crate::disk::look::{self, Hash};
use crate::level::document::Key;
use crate::level::{LevelId, Role};
use crate::library::{Level, Library};

const VERSION: u32 = 1;

/// A value that is being typed: its route in the tree, and the text so far.
pub type Typing = (Vec<usize>, String);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    version: u32,
    pub time: Time,
    level: StoredPath,
    level_id: Option<String>,
    pub name: String,
    role: Role,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file: Option<StoredPath>,
    base: Hash,
    expected: Hash,
    continues: Option<String>,
    amendment: Amendment,
    typing: Option<Typing>,
}

impl Draft {
    pub fn key(&self) -> Key {
        Key { role: self.role, file: self.file.as_ref().map(|file| file.as_path().to_owned()) }
    }
}

pub fn write(file: &mut DraftFile, root: &Path, save: &Save, typing: Option<Typing>, time: Time) -> Result<()> {
    if save.opened.is_encrypted {
        return Ok(());
    }
    let Opened { level, key, hash, bytes, .. } = &*save.opened;
    let draft = Draft {
        version: VERSION,
        time,
        level: StoredPath::within(root, &level.path)?,
        level_id: level.id.as_ref().map(ToString::to_string),
        name: level.name().into_owned(),
        role: key.role,
        file: key.file.clone().and_then(StoredPath::new),
        base: *hash,
        expected: save.expected,
        continues: save.continues.clone(),
        amendment: save.amendment.clone(),
        typing,
    };
    let json = serde_json::to_vec_pretty(&draft)
        .map_err(|error| Error::refused(format!("the draft cannot be stored: {error}")))?;
    file.write(bytes, *hash, &json)
}

fn read(path: &Path) -> Result<Draft> {
    let bytes = look::read(path, Role::Level.size_limit()).doing("read", path)?;
    let version =
        serde_json::from_slice::<serde_json::Value>(&bytes).ok().and_then(|draft| draft.get("version")?.as_u64());
    if version > Some(VERSION.into()) {
        return Err(Error::refused(format!("{} is from a newer levelkeep. Update levelkeep", path.display())));
    }
    serde_json::from_slice(&bytes)
        .map_err(|error| Error::refused(format!("{} is damaged: {error}. Look in it, then remove it", path.display())))
}

/// The drafts that their editors left behind, newest first; or for each, why it does not read.
pub fn abandoned(root: &Path) -> Result<Vec<(PathBuf, Result<Draft>)>> {
    let mut all: Vec<_> = drafts::abandoned(root)?.into_iter().map(|path| (path.clone(), read(&path))).collect();
    all.sort_by_key(|(_, draft)| std::cmp::Reverse(draft.as_ref().ok().map(|draft| draft.time)));
    Ok(all)
}

/// The sitting as it was when its draft was written.
pub fn reopen(library: &Library, path: &Path) -> Result<(DraftFile, Save, Option<Typing>)> {
    let (file, base) =
        DraftFile::adopt(path)?.ok_or_else(|| Error::refused("another levelkeep has that draft open"))?;
    let draft = read(path)?;
    if Hash::of(&base) != draft.base {
        return Err(Error::refused(format!(
            "the file beside {} is damaged. The draft itself is plain JSON",
            path.display()
        )));
    }
    let id = draft.level_id.as_deref().and_then(LevelId::new);
    let same_folder = library.level_at(&draft.level.under(&library.root.path));
    let by_id = || library.holders(id.as_ref()?).next();
    let level = same_folder
        .filter(|level| level.id == id)
        .or_else(by_id)
        .or(same_folder.filter(|level| level.id.is_none() || id.is_none()));
    let level = level.ok_or_else(|| {
        Error::refused(format!(
            "the level \"{}\" is no longer here. Restore it first; its draft stays in {}",
            draft.name,
            path.display()
        ))
    })?;
    let opened = Opened::of(library.open(&level.path), draft.key(), base);
    Ok((
        file,
        Save { expected: draft.expected, continues: draft.continues, ..Save::new(opened, draft.amendment) },
        draft.typing,
    ))
}

/// Every draft of a level, and every file that was lent to an outside editor for it.
pub fn files_of(root: &Path, level: &Level) -> Result<Vec<PathBuf>> {
    let all = drafts::all_files(root)?;
    let stem = format!("{}-", self::stem(level, Role::Level));
    let is_its = |draft: Draft| {
        let has_its_id = level.id.is_some() && draft.level_id.as_deref().and_then(LevelId::new) == level.id;
        draft.role == Role::Level && (has_its_id || draft.level.under(root) == level.path)
    };
    let belongs = |path: &&PathBuf| {
        crate::base::text::file_name(path).starts_with(&stem) || read(&path.with_extension("draft")).is_ok_and(is_its)
    };
    Ok(all.iter().filter(belongs).cloned().collect())
}

pub fn stem(level: &Level, role: Role) -> String {
    format!("{}-{}", names::to_file_name(&level.folder()), role.name())
}
