//! `verify`: reads every snapshot back. A backup and a version are held to their hashes, an autosave to reading whole.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::Subject;
use crate::base::error::Result;
use crate::base::text;
use crate::disk::Progress;
use crate::history::versions::{Series, labels};
use crate::history::{Snapshot, manifest};
use crate::kinds;
use crate::level::{Called, Depth, DocumentFile, Kind};

/// The message for a version whose own file is whole.
pub const BUILDS_ON_DAMAGE: &str = "the version builds on this file, which is damaged or incomplete";

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// Within a backup; for an autosave, its own name; for a version, the whole path.
    pub file: String,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub called: Called,
    pub snapshot: Snapshot,
    /// There were hashes to hold it to.
    pub is_hashed: bool,
    pub problems: Vec<Problem>,
    /// It is a true copy, but of a level that did not load.
    pub damage: Option<String>,
}

pub fn verify(subjects: &[Subject], progress: &Progress) -> Result<Vec<Verdict>> {
    let all: Vec<_> =
        subjects.iter().flat_map(|subject| subject.snapshots.iter().map(move |snapshot| (subject, snapshot))).collect();
    let series = series_of(subjects);
    progress.start((all.len() + series.iter().map(|(_, series)| series.names.len()).sum::<usize>()) as u64);
    let verdicts = all.par_iter().map(|(subject, snapshot)| {
        progress.go_on()?;
        let is_hashed = snapshot.only.is_none() && manifest::path_for(&snapshot.path).exists();
        let problems = problems(snapshot, subject.kind, is_hashed, progress);
        let damage = if is_hashed && problems.is_empty() { damage_in(snapshot, subject) } else { None };
        progress.advance(1);
        Ok(Verdict { called: subject.called.clone(), snapshot: (*snapshot).clone(), is_hashed, problems, damage })
    });
    let mut verdicts = verdicts.collect::<Result<Vec<_>>>()?;
    verdicts.par_extend(series.par_iter().flat_map_iter(|(subject, series)| of_series(subject, series, progress)));
    progress.go_on().map(|()| verdicts)
}

/// Two levels that share an id list one series, which is read once.
fn series_of(subjects: &[Subject]) -> Vec<(&Subject, &Arc<Series>)> {
    let mut seen = HashSet::new();
    let mut all = Vec::new();
    for subject in subjects {
        for version in subject.versions.iter().filter_map(|one| one.version.as_ref()) {
            if seen.insert(&version.series.folder) {
                all.push((subject, &version.series));
            }
        }
    }
    all
}

fn of_series(subject: &Subject, series: &Arc<Series>, progress: &Progress) -> Vec<Verdict> {
    let mut problems = HashMap::<String, Vec<Problem>>::new();
    series.verify(|index, flaw| {
        if let Some(flaw) = flaw {
            let name = &series.names[index];
            let message = match series.check(name.hash, Default::default()) {
                _ if flaw.file == series.path(index) => flaw.cause,
                Ok(()) => return true,
                Err(_) => BUILDS_ON_DAMAGE.into(),
            };
            problems.entry(name.id()).or_default().push(Problem { file: flaw.file.display().to_string(), message });
        }
        progress.advance(1);
        !progress.is_cancelled()
    });
    for (id, _) in series.labels.iter().filter(|(_, label)| label.is_none()) {
        let file = labels::path_in(&series.folder, id).display().to_string();
        problems
            .entry(id.clone())
            .or_default()
            .push(Problem { file, message: "its label is damaged. Label it again".into() });
    }
    let verdict = |snapshot: Snapshot| {
        let problems = problems.remove(&snapshot.id()).unwrap_or_default();
        Verdict { called: subject.called.clone(), snapshot, is_hashed: true, problems, damage: None }
    };
    Snapshot::all_in(series).into_iter().map(verdict).collect()
}

/// An old manifest does not say, and then the backup's documents do.
fn damage_in(backup: &Snapshot, subject: &Subject) -> Option<String> {
    let provenance = backup.provenance();
    if provenance.was_shared.is_some() {
        return provenance.damage;
    }
    let reading = backup.reading(Depth::Whole, subject.kind.unwrap_or(kinds::fallback())).ok()?;
    let file = reading.files().find(|file| file.is_damaged())?;
    Some(format!("{}: {}", file.name(), file.fault()?))
}

fn problems(snapshot: &Snapshot, kind: Option<&'static Kind>, is_hashed: bool, progress: &Progress) -> Vec<Problem> {
    let unsound = |file: &DocumentFile| {
        if file.is_sound() {
            return None;
        }
        let name = match file.path.strip_prefix(&snapshot.path) {
            Ok(within) if snapshot.only.is_none() => text::slashed(within),
            _ => file.name(),
        };
        Some(Problem { file: name, message: file.fault()?.to_string() })
    };
    if let Some(key) = &snapshot.only {
        return unsound(&kinds::read_file(&snapshot.path, key.role, kind).0).into_iter().collect();
    }
    match manifest::read_backup(&snapshot.path, progress) {
        Err(error) => vec![Problem { file: String::new(), message: error.to_string() }],
        Ok((_, mismatches)) if is_hashed => mismatches
            .iter()
            .map(|(file, message)| Problem { file: file.to_string(), message: (*message).to_owned() })
            .collect(),
        // With no hashes, all that can be known is whether its documents read.
        Ok(_) => {
            let reading = snapshot.reading(Depth::Whole, kind.unwrap_or(kinds::fallback())).ok();
            reading
                .iter()
                .flat_map(|reading| &reading.documents)
                .filter_map(|document| unsound(document.file()?))
                .collect()
        }
    }
}
