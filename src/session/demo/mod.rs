//! `demo`: a copy of the samples, which are built into the program.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use include_dir::{Dir, include_dir};

use crate::base::clock::Clock;
use crate::base::error::{Error, IoContext, Result};
use crate::codec::delta::Effort;
use crate::disk::{Outcome, look, unpack};
use crate::library::{LEVELS_FOLDER, Library, Root, absolute};

mod story;

static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/levels_sample");

/// Copies the samples into `folder`, which must be new or empty, or else into a temporary one.
pub fn create(folder: Option<&Path>, clock: Clock) -> Result<PathBuf> {
    let folder = match folder {
        Some(folder) => absolute(folder).doing("read", folder)?,
        None => {
            std::env::temp_dir().join(format!("levelkeep-demo-{}", &uuid::Uuid::new_v4().simple().to_string()[..8]))
        }
    };
    if folder.is_file() || !look::names_in(&folder).doing("read", &folder)?.is_empty() {
        return Err(Error::refused(format!(
            "{} is not empty. Name a new or empty folder for the demo, or none",
            folder.display()
        )));
    }
    let mut files = Vec::new();
    let mut pending = vec![&SAMPLES];
    while let Some(dir) = pending.pop() {
        pending.extend(dir.dirs());
        // Levels that were all saved just now would each be taken for open in the game.
        let minutes = (xxhash_rust::xxh3::xxh3_64(dir.path().as_os_str().as_encoded_bytes()) % 4000) as i64;
        let saved_at = clock.now() - TimeDelta::minutes(20 + minutes);
        let modified = if dir.path().starts_with(LEVELS_FOLDER) { Some(saved_at.into()) } else { None };
        files.extend(dir.files().map(|file| (file.path(), file.contents(), modified)));
    }
    let made = story::files(|path| SAMPLES.get_file(path).map_or(&[][..], |file| file.contents()), clock);
    // A ring that the story fills holds nothing else.
    files.retain(|(path, ..)| {
        path.starts_with(LEVELS_FOLDER) || made.iter().all(|(own, ..)| own.parent() != path.parent())
    });
    files.extend(made.iter().map(|(path, bytes, time)| (path.as_path(), &bytes[..], Some((*time).into()))));
    unpack(&folder, &files)?;
    let library = Library::scan(&Root::at(&folder)?, clock)?;
    super::versions::keep(
        &library,
        &library.root.levels.join(story::WITH_A_PAST),
        Effort::Quick,
        &mut Outcome::default(),
    )?;
    Ok(folder)
}
