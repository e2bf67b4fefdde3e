//! `git setup`: has the enclosing repository diff and merge level documents through levelkeep.
//!
//! All of it goes inside `.git`. A driver's command is never shared through a repository, so rules in a file that is
//! would only name a driver that other people's git does not have.

pub mod driver;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Planner;
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::text;
use crate::codec::Format;
use crate::disk::{Change, Plan, STATE_FOLDER, Undo, Verb, own_notes};
use crate::kinds;
use crate::level::Role;
use crate::library::Library;

const BEGIN: &str = "# levelkeep: `levelkeep git setup` rewrites from here";
const END: &str = "# levelkeep: to here";

/// Its output, or `None` if it failed.
fn git(folder: &Path, arguments: &[&str]) -> Result<Option<String>> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).output();
    let output = output.map_err(|error| Error::refused(format!("git cannot be run ({error}). Install it first")))?;
    Ok(output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim_end_matches(['\r', '\n']).to_owned()))
}

pub fn plan(planner: &Planner) -> Result<Plan> {
    let library = planner.library;
    let folder = library.root.selected.as_ref().filter(|level| level.is_dir()).unwrap_or(&library.root.levels);
    let ask = |folder: &Path, arguments: &[&str]| {
        git(folder, &[&["rev-parse"], arguments].concat())?.ok_or_else(|| {
            Error::refused(format!("{} is in no git repository. To make one there, run: git init", folder.display()))
        })
    };
    let top = PathBuf::from(ask(folder, &["--show-toplevel"])?);
    let mut change =
        Change { undo: Undo::NotNeeded, ..Change::new(&top, "Have git diff and merge levels through levelkeep") };
    for (file, lines) in [("info/attributes", attributes(library, &top)), ("info/exclude", ignored(library, &top))] {
        set_block(&mut change, top.join(ask(&top, &["--git-path", file])?), &lines)?;
    }
    for (key, value) in settings()? {
        if git(folder, &["config", "--local", "--get", key])?.as_ref() == Some(&value) {
            continue;
        }
        let folder = folder.clone();
        change.task(format!("Set {key} to {value}"), move |_, outcome| {
            let set = git(&folder, &["config", "--local", key, &value])?;
            outcome.applied |= set.is_some();
            set.map(drop)
                .ok_or_else(|| Error::refused(format!("git did not set {key}. Check that .git/config can be written")))
        });
    }
    if change.has_work() {
        change.notes.push(
            "Run it again in each clone, after moving levelkeep, and after adding a tile map, a project or another game's level.".into(),
        );
    } else {
        change.summary = "git is set up already".into();
    }
    Ok(planner.plan(Verb::Git, vec![change]))
}

fn settings() -> Result<[(&'static str, String); 4]> {
    let program = std::env::current_exe().doing("find", "levelkeep's own file".as_ref())?;
    // git runs these with `sh` on every system, and in a merge driver's `%` is its own.
    let program = program.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let program = format!("'{}'", program.replace('\'', r"'\''"));
    Ok([
        ("diff.levelkeep.command", format!("{program} git diff --")),
        ("diff.levelkeep.textconv", format!("{program} git text --")),
        ("merge.levelkeep.name", "levelkeep".into()),
        ("merge.levelkeep.driver", format!("{} git merge -- %O %A %B %P", program.replace('%', "%%"))),
    ])
}

/// A pattern for just this path, if it lies under `top`.
fn pattern_for(path: &Path, top: &Path) -> Option<String> {
    // One that is not there yet has no real path of its own.
    let real =
        path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))?;
    let mut pattern = String::new();
    for part in real.strip_prefix(top.canonicalize().ok()?).ok()? {
        pattern.push('/');
        for letter in part.to_string_lossy().chars() {
            match letter {
                '*' | '?' | '[' | '\\' => pattern.extend(['\\', letter]),
                // A space would end the pattern, and a line break the rule.
                _ if letter.is_whitespace() || letter.is_control() || letter == '"' => {
                    pattern.push_str(&"?".repeat(letter.len_utf8()))
                }
                _ => pattern.push(letter),
            }
        }
    }
    Some(pattern)
}

fn attributes(library: &Library, top: &Path) -> Vec<String> {
    let mut patterns = BTreeSet::new();
    for role in [Role::Level, Role::Metadata] {
        patterns.extend(Format::ALL.map(|format| format!("{}.{format}", role.name())));
    }
    // Any program's files end in `.json`, so those go by their paths.
    for layout in kinds::all().map(|kind| &kind.layout).filter(|layout| layout.described().is_none()) {
        patterns
            .extend(layout.endings().iter().filter(|ending| **ending != "json").map(|ending| format!("*.{ending}")));
        patterns.extend(layout.project().and_then(|project| Some(project.coded()?.metadata.to_owned())));
    }
    for level in &library.levels {
        let layout = &level.kind().layout;
        if layout.described().is_some() {
            patterns.extend(level.document_paths().iter().filter_map(|path| pattern_for(path, top)));
            continue;
        }
        match pattern_for(&level.path, top) {
            Some(folder) if layout.has(Role::Data) => _ = patterns.insert(format!("{folder}/**/*.json")),
            Some(file) if layout.endings() == ["json"] => _ = patterns.insert(file),
            _ => {}
        }
    }
    patterns.into_iter().map(|pattern| format!("{pattern} diff=levelkeep merge=levelkeep")).collect()
}

fn ignored(library: &Library, top: &Path) -> Vec<String> {
    let own = [library.store.rings.clone(), library.store.backups_folder("".as_ref())];
    let own = own.iter().filter_map(|folder| Some(format!("{}/", pattern_for(folder, top)?)));
    [format!("{STATE_FOLDER}/"), format!("{STATE_FOLDER}-*")].into_iter().chain(own).collect()
}

/// Adds the step that makes our lines in a file of git's these, and leaves the user's as they are.
fn set_block(change: &mut Change, path: PathBuf, lines: &[String]) -> Result<()> {
    let read = |path: &Path| Ok::<_, Error>(if_found(std::fs::read(path)).doing("read", path)?.unwrap_or_default());
    let block = format!("{BEGIN}\n{}\n{END}\n", lines.join("\n"));
    let old = read(&path)?;
    if with_block(&old, &block) == old {
        return Ok(());
    }
    change.texts.push((path.clone(), block.clone()));
    change.task(format!("Add {} to {}", text::count(lines.len(), "rule"), path.display()), move |_, outcome| {
        own_notes::replace(&path, &with_block(&read(&path)?, &block))?;
        outcome.applied = true;
        Ok(())
    });
    Ok(())
}

fn with_block(old: &[u8], block: &str) -> Vec<u8> {
    let find = |from: usize, text: &str| Some(from + memchr::memmem::find(&old[from..], text.as_bytes())?);
    match find(0, BEGIN).and_then(|start| Some((start, find(start, END)?))) {
        Some((start, end)) => {
            [&old[..start], block.as_bytes(), &old[find(end, "\n").map_or(old.len(), |end| end + 1)..]].concat()
        }
        None if old.is_empty() || old.ends_with(b"\n") => [old, block.as_bytes()].concat(),
        None => [old, b"\n", block.as_bytes()].concat(),
    }
}
