//! What only a level's snapshots can show: a file that once loaded, and one that was once there.

use std::path::{Path, PathBuf};

use super::{Level, Library};
use crate::base::text;
use crate::codec::{Format, json};
use crate::disk::look;
use crate::history::{Snapshot, SnapshotType};
use crate::kinds;
use crate::level::document::Key;
use crate::level::project::{self, Found};
use crate::level::{Document, Finding, Remedy, Role};

impl Library {
    fn sure_history(&self, level: &Level) -> Vec<Snapshot> {
        let mut history = self.history_of(&self.owner_of(level)).unwrap_or_default();
        history.retain(|snapshot| snapshot.doubt.is_none());
        history
    }

    /// What a plain level's other `.json` files are for is unknown, and its game may read looser JSON than we do. So
    /// one counts as a damaged document only if it loads in a backup.
    pub(super) fn add_files_that_once_loaded(&self, level: &mut Level) {
        if !level.kind().goes_by_folder() || level.nested.is_some() {
            return;
        }
        let mut backups = self.sure_history(level);
        backups.retain(|snapshot| snapshot.snapshot_type == SnapshotType::Backup);
        if backups.is_empty() {
            return;
        }
        let loads = |path: &Path| {
            look::read(path, Role::Data.size_limit()).is_ok_and(|bytes| json::well_formed(&bytes).is_ok())
        };
        for file in files_in(&level.path, kinds::is_document_name) {
            let path = level.path.join(&file);
            let is_known = level
                .reading
                .documents
                .iter()
                .flat_map(|own| own.files.iter().chain(&own.conflicts))
                .any(|own| own.path == path);
            if is_known || loads(&path) || !backups.iter().any(|backup| loads(&backup.path.join(&file))) {
                continue;
            }
            let (read, _) = kinds::read_file(&path, Role::Data, Some(level.kind()));
            if read.is_damaged() {
                let homes = vec![(Format::Json, path)];
                let document =
                    Document { role: Role::Data, within: Some(file), homes, files: vec![read], conflicts: Vec::new() };
                level.add_findings(document.findings());
                level.reading.documents.push(document);
            }
        }
    }

    /// A level that any file of some ending makes one does not show which it has lost.
    pub(super) fn name_lost_marker(&self, level: &mut Level) {
        let Some(described) = level.kind().layout.described().filter(|_| level.kind().layout.has(Role::Data)) else {
            return;
        };
        let is_lost_marker =
            |document: &Document| document.files.is_empty() && document.within == Some(described.usual_marker());
        let Some(at) = level.reading.documents.iter().position(is_lost_marker) else { return };
        let mut history = self.all_history_of(&self.owner_of(level)).unwrap_or_default();
        history.retain(|snapshot| snapshot.doubt.is_none() && snapshot.only.is_none());
        let markers_in = |snapshot: &Snapshot| -> Vec<PathBuf> {
            match snapshot.version.as_ref().map(|version| version.bundle()) {
                Some(bundle) => {
                    bundle.iter().flat_map(|one| one.files()).map(|(path, _)| path.as_path().to_owned()).collect()
                }
                None => files_in(&snapshot.path, |_| true),
            }
            .into_iter()
            .filter(|path| described.is_marker(path))
            .collect()
        };
        let Some(markers) = history.iter().map(markers_in).find(|markers| !markers.is_empty()) else { return };
        let old = level.reading.documents.remove(at);
        let stale = old.findings();
        level.findings.retain(|finding| !stale.contains(finding));
        for (number, marker) in markers.into_iter().enumerate() {
            let document = project::missing(if number == 0 { old.role } else { Role::Data }, &level.path, marker);
            level.add_findings(document.findings());
            level.reading.documents.insert(at + number, document);
        }
    }

    /// For each file that a project names and lacks, the newest snapshot that holds it whole, and its path in there.
    pub fn wanted_files(&self, level: &Level) -> Vec<(Snapshot, PathBuf)> {
        let mut wanted: Vec<_> = level.findings.iter().filter_map(|finding| finding.wants.as_deref()).collect();
        let mut found = Vec::new();
        if wanted.is_empty() {
            return found;
        }
        for snapshot in self.sure_history(level).into_iter().filter(|snapshot| snapshot.only.is_none()) {
            for file in files_in(&snapshot.path, |file| wanted.contains(&&*text::file_name(file))) {
                let is_whole = !kinds::is_document_name(&file)
                    || snapshot.read(Key::data(&file), level.kind()).is_some_and(|copy| copy.content.is_some());
                if is_whole && wanted.contains(&&*text::file_name(&file)) && !level.path.join(&file).exists() {
                    wanted.retain(|name| *name != text::file_name(&file));
                    found.push((snapshot.clone(), file));
                }
            }
            if wanted.is_empty() {
                break;
            }
        }
        found
    }

    /// A reference to a file that a snapshot holds needs no editing.
    pub(super) fn offer_wanted_files(&self, level: &mut Level) {
        for (snapshot, file) in self.wanted_files(level) {
            let is_for_it = |finding: &&mut Finding| finding.wants.as_deref() == Some(&text::file_name(&file));
            for finding in level.findings.iter_mut().filter(is_for_it) {
                finding.cause += &format!("; {} has it", snapshot.describe(self.clock));
                finding.remedy = Remedy::Repair;
            }
        }
    }
}

fn files_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut files = Vec::new();
    kinds::walk(folder, &mut |path, found| {
        if matches!(found, Found::File) && is_wanted(path) {
            files.push(path.to_owned());
        }
        true
    });
    files
}
