//! `label`: a name for a version, which is then never thinned.

use std::path::{Path, PathBuf};

use super::Planner;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::delta::Effort;
use crate::disk::version_files::Writer;
use crate::disk::{Change, Outcome, Plan, Progress, Undo, Verb};
use crate::history::versions::{Source, labels};
use crate::history::{Snapshot, SnapshotType, moment};
use crate::level::{Depth, Role};
use crate::library::{Library, Target};
use crate::query::Subject;

const LONGEST: usize = 200;

#[derive(Clone, Debug)]
pub struct Label {
    pub target: Target,
    pub snapshot: Snapshot,
    /// With none, the label is taken off.
    pub text: String,
}

pub fn plan(planner: &Planner, request: &Label) -> Result<Plan> {
    let path = request.target.path(planner.library);
    let change = change(planner.library, request, &path).unwrap_or_else(|error| Change::refused(&path, &error));
    Ok(planner.plan(Verb::Label, vec![change]))
}

fn refuse_if_unusable(label: &str, request: &Label, library: &Library) -> Result<()> {
    if label.chars().count() > LONGEST || label.contains(char::is_control) {
        return Err(Error::refused(format!("a label is one line of at most {LONGEST} characters. Shorten it")));
    }
    if moment::parse(label, library.clock).is_some() {
        return Err(Error::refused(format!("\"{label}\" already stands for a time. Choose another label")));
    }
    let subject = Subject::of(library, &request.target, &library.store)?;
    let has_it = |other: &&Snapshot| other.label.as_deref() == Some(label) && other.id() != request.snapshot.id();
    match subject.versions.iter().chain(&subject.snapshots).find(has_it) {
        Some(other) => {
            Err(Error::refused(format!("{} has that label already. Choose another", other.describe(library.clock))))
        }
        None => Ok(()),
    }
}

fn change(library: &Library, request: &Label, path: &Path) -> Result<Change> {
    let snapshot = &request.snapshot;
    let label = request.text.trim().to_owned();
    let described = snapshot.describe(library.clock);
    let mut change = Change { undo: Undo::NotNeeded, ..Change::new(path, format!("Label {described} as \"{label}\"")) };
    let old = if snapshot.version.is_some() { snapshot.label.as_deref().unwrap_or_default() } else { "" };
    if old == label {
        return Ok(Change { summary: format!("Nothing to do for {described}"), ..change });
    }
    let mut says = "Write the label. A labelled version is never thinned";
    if label.is_empty() {
        change.summary = format!("Take the label off {described}");
        says = "Remove the label";
    } else {
        refuse_if_unusable(&label, request, library)?;
    }
    let root = library.root.path.clone();
    let find = find_version(library, request, path)?;
    change.task(says, move |progress, outcome| {
        let (series, id) = find(progress, outcome)?;
        let writer = Writer::wait(&root, &series.parent().map(text::file_name).unwrap_or_default(), progress)?;
        let file = labels::path_in(&series, &id);
        if label.is_empty() {
            writer.remove(&file)?;
        } else {
            writer.put(&file, &labels::to_bytes(&label))?;
        }
        outcome.applied = true;
        Ok(())
    });
    Ok(change)
}

/// Gives a series' folder and an id in it.
type Find = Box<dyn Fn(&Progress, &mut Outcome) -> Result<(PathBuf, String)> + Send + Sync>;

/// For an autosave or a backup, that is the version with its documents.
fn find_version(library: &Library, request: &Label, path: &Path) -> Result<Find> {
    let snapshot = &request.snapshot;
    if let Some(version) = snapshot.version.clone() {
        if !version.series.folder.starts_with(&library.store.versions) {
            return Err(Error::refused(
                "that version is only on the backup disk, where none is thinned. It needs no label",
            ));
        }
        return Ok(Box::new(move |_, _| {
            version.check()?;
            Ok((version.series.folder.clone(), version.name().id()))
        }));
    }
    let level = library.listed(path);
    let kind = level.kind();
    let source = match (&request.target, snapshot.snapshot_type) {
        _ if snapshot.only.as_ref().is_some_and(|key| key.role != Role::Level) => None,
        (_, SnapshotType::GameCopy) => None,
        _ if snapshot.read(Role::Level, kind).is_some_and(|file| file.is_encrypted != level.is_protected()) => None,
        (Target::Level(_), SnapshotType::Backup) => {
            snapshot.reading(Depth::Card, kind).ok().and_then(|own| Source::of(kind, &own))
        }
        (Target::Level(_), _) => Source::of_ring_copy(kind, &snapshot.path),
        _ => None,
    };
    let (Some(source), Some(keeping)) = (source, library.keeping(&level, Effort::Quick)?) else {
        return Err(Error::refused(format!(
            "{} cannot be made a version, and only those take a label. Name a version",
            snapshot.id()
        )));
    };
    let time = snapshot.time;
    Ok(Box::new(move |progress, outcome| keeping.take_in(&source, time, progress, outcome)))
}
