//! From what the user typed to the other side of a merge.

use std::ffi::OsStr;
use std::path::Path;

use crate::base::error::{Error, IoContext, Result};
use crate::library::{self, Level, Library, Target};
use crate::ops::merge::{Ancestor, Other};
use crate::query::Subject;

/// A path, then one of the `level`'s snapshots, then another level.
pub fn other(library: &Library, level: &Level, typed: &OsStr) -> Result<Other> {
    let path = Path::new(typed);
    if path.exists() {
        let path = library::absolute(path).doing("read", path)?;
        let listed = library.levels.iter().find(|listed| library::is_same(&listed.path, &path));
        return Ok(listed.map_or(Other::Path(path), |listed| Other::Level(listed.path.clone())));
    }
    if let Some(named) = library.level_at(&library.root.levels.join(typed)) {
        return Ok(Other::Level(named.path.clone()));
    }
    match Subject::of(library, &Target::Level(level.path.clone()), &library.store)?.pick(typed, library.clock) {
        Ok(snapshot) => Ok(Other::Snapshot(snapshot)),
        Err(Error::Usage(_)) => match library.find(typed)? {
            Some(named) => Ok(Other::Level(named.path.clone())),
            None => Err(Error::usage(format!(
                "\"{}\" is no file, folder or level, and no snapshot of {1}. For those, run: levelkeep history {1}",
                typed.display(),
                level.called().word
            ))),
        },
        Err(error) => Err(error),
    }
}

pub fn ancestor(library: &Library, level: &Level, typed: Option<&OsStr>) -> Result<Ancestor> {
    Ok(match typed {
        None => Ancestor::FromHistory,
        Some(typed) if typed == "none" && !Path::new(typed).exists() => Ancestor::None,
        Some(typed) => Ancestor::Given(other(library, level, typed)?),
    })
}
