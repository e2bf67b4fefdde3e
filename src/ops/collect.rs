//! `collect`: copies in each file that a level names outside its folder, and points the level at the copy.

use std::collections::HashMap;
use std::path::PathBuf;

use super::Planner;
use super::steps::bringing_in::Intake;
use super::steps::replace;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::{Change, Plan, Verb};
use crate::level::Source;
use crate::library::Level;

pub fn plan(planner: &Planner, levels: &[PathBuf]) -> Result<Plan> {
    Ok(planner.plan(Verb::Other("collect".into()), planner.each_level(levels, |level| change(planner, level))?))
}

fn change(planner: &Planner, level: &Level) -> Result<Change> {
    use crate::level::Code::*;
    let Some(sharing) = level.kind().sharing else {
        return Ok(Change::new(
            &level.path,
            format!("Nothing to collect: the paths in a {} level are left to its editor", level.kind().name),
        ));
    };
    level.refuse_if(&[
        ReadOnly,
        NestedFolder,
        Unavailable,
        LevelMissing,
        LevelUnreadable,
        NotUnderstood,
        NewerGeneration,
    ])?;
    for file in level.reading.files() {
        planner.library.require_unlocked(file)?;
    }
    let mut change = Change::new(&level.path, "Nothing to collect: it names no file outside its folder");
    let mut intake = Intake::of(level)?;
    let mut collected = HashMap::new();
    let mut missing = Vec::new();
    for resource in level.resources() {
        for source in &resource.sources {
            let Source::Outside(uri) = source else { continue };
            let path = level.path.join(uri);
            let at_home =
                resource.sources.iter().filter_map(Source::inside).find(|file| level.path.join(file).is_file());
            match at_home {
                _ if collected.contains_key(uri) => {}
                _ if path.is_file() => _ = collected.insert(uri.clone(), intake.bring(&path, &mut change)?),
                Some(file) => _ = collected.insert(uri.clone(), text::slashed(file)),
                None => missing.push(format!("{uri} ({})", resource.name)),
            }
        }
    }
    let not_here = format!(
        "this computer has no {}. Collect it where the file is, or choose it again in the game",
        text::some_of(&missing, 10)
    );
    if collected.is_empty() {
        return if missing.is_empty() { Ok(change) } else { Err(Error::refused(not_here)) };
    }
    if !missing.is_empty() {
        change.notes.push(format!("Still outside: {not_here}."));
    }
    for document in level.reading.documents.iter().filter(|document| document.content().is_some()) {
        replace::amend(&mut change, planner.library, level, document, |json| Some(sharing.repoint(&json, &collected)))?;
    }
    change.summary = format!("Collect {} into the level's folder", text::count(collected.len(), "file"));
    planner.warn_if_open(level, &mut change);
    Ok(change)
}
